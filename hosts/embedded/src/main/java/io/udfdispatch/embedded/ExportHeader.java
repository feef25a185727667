package io.udfdispatch.embedded;

import static java.util.stream.Collectors.joining;
import static org.apache.felix.framework.util.manifestparser.ManifestParser.parseDelimitedString;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads Export-Package by OSGi's common header syntax. The framework judges a malformed one. */
final class ExportHeader {
  private ExportHeader() {}

  /** A clause that exports this package as the header does, and no other that shares its clause. */
  static Optional<String> clauseFor(String header, String packageName) {
    for (String clause : parseDelimitedString(header, ",")) {
      List<String> parts = parseDelimitedString(clause, ";");
      if (parts.contains(packageName) || parts.contains('"' + packageName + '"')) {
        Stream<String> parameters = parts.stream().filter(part -> part.contains("="));
        return Optional.of(Stream.concat(Stream.of(packageName), parameters).collect(joining(";")));
      }
    }
    return Optional.empty();
  }
}
