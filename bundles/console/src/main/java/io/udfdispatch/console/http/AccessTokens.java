package io.udfdispatch.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import io.udfdispatch.textfiles.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The tokens that open the protected paths: a random one, and the operator's own if there is a file
 * for it. Thread-safe.
 *
 * <p>No cookie is set, since a browser would send it to every other port of this machine too.
 */
public final class AccessTokens {
  private static final String PARAMETER = "token=";
  private static final String SCHEME = "Bearer ";
  private static final int RANDOM_BYTES = 16;
  private static final String FIXED_FORM = "[\\w.~+/=-]{16,}";

  private final String random;
  private final Supplier<Optional<Path>> file;

  /** The file is read for each request, so a new token applies at once. */
  public AccessTokens(Supplier<Optional<Path>> file) {
    byte[] bytes = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(bytes);
    this.random = HexFormat.of().formatHex(bytes);
    this.file = file;
  }

  /** A URL's query that holds the random token. */
  public String query() {
    return PARAMETER + random;
  }

  /** Why the operator's token opens nothing. */
  public Optional<String> problem() {
    try {
      readFixed();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("The console ignores consoleTokenFile. " + e.getMessage());
    }
  }

  boolean accept(HttpExchange request) {
    List<String> given = tokensOf(request);
    try {
      return contains(given, random) || readFixed().filter(t -> contains(given, t)).isPresent();
    } catch (IOException e) {
      // The console logs this problem when it takes its settings.
      return false;
    }
  }

  private Optional<String> readFixed() throws IOException {
    Optional<Path> path = file.get();
    if (path.isEmpty()) {
      return Optional.empty();
    }
    String token = SecretFile.read(path.get());
    if (!token.matches(FIXED_FORM)) {
      throw new IOException(
          "The token in %s must be one word of 16 characters or more, as from openssl rand -hex 32."
              .formatted(path.get()));
    }
    return Optional.of(token);
  }

  private static List<String> tokensOf(HttpExchange request) {
    String query = Objects.toString(request.getRequestURI().getQuery(), "");
    List<String> headers = request.getRequestHeaders().getOrDefault("Authorization", List.of());
    return Stream.concat(after(PARAMETER, List.of(query.split("&"))), after(SCHEME, headers))
        .toList();
  }

  private static Stream<String> after(String prefix, List<String> texts) {
    return texts.stream()
        .filter(text -> text.regionMatches(true, 0, prefix, 0, prefix.length()))
        .map(text -> text.substring(prefix.length()).strip());
  }

  /** Compares in constant time. */
  private static boolean contains(List<String> given, String token) {
    return given.stream()
        .anyMatch(each -> MessageDigest.isEqual(each.getBytes(UTF_8), token.getBytes(UTF_8)));
  }
}
