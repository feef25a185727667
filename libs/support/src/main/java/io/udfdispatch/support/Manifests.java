package io.udfdispatch.support;

import java.util.Optional;
import java.util.jar.Attributes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what a bundle says of itself, for those who refuse a jar with a reason. */
public final class Manifests {
  /** Why a jar without a {@link #symbolicName} is refused. */
  public static final String NO_BUNDLE =
      "is no bundle, as its manifest has no Bundle-SymbolicName. Build it with bnd-maven-plugin.";

  private static final Pattern VERSIONS =
      Pattern.compile("\\(version>=([^)]+)\\)(?:\\(!\\(version>=([^)]+)\\))?");

  private Manifests() {}

  /** The name without its directives. */
  public static Optional<String> symbolicName(Attributes headers) {
    return Optional.ofNullable(headers.getValue("Bundle-SymbolicName"))
        .map(header -> header.replaceFirst(";.*", "").strip());
  }

  /** Says that a package is missing, and in which versions the requirement's filter wants it. */
  public static String missingPackage(String name, String filter) {
    Matcher range = VERSIONS.matcher(filter);
    String versions = "";
    if (range.find()) {
      versions =
          " in a version from "
              + range.group(1)
              + (range.group(2) == null ? "" : " and below " + range.group(2));
    }
    return "no bundle exports the package " + name + versions + ", which it needs.";
  }
}
