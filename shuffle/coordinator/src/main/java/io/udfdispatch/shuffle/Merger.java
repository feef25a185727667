package io.udfdispatch.shuffle;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The address of a shuffle service. A host's name is looked up for each attempt. */
public record Merger(String host, int port) {
  private static final Pattern HOST = Pattern.compile("[\\w.:%-]{1,253}");
  private static final Pattern TEXT = Pattern.compile("(?:\\[(.+)]|([^:]+)):([0-9]{1,5})");

  public Merger {
    if (!HOST.matcher(host).matches()) {
      throw new IllegalArgumentException(
          '"' + host + "\" is neither a host's name nor an address.");
    }
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("A port is from 1 to 65535, not " + port + ".");
    }
  }

  /**
   * Reads HOST:PORT, with an IPv6 address in brackets.
   *
   * @throws IllegalArgumentException if it is no such text
   */
  public static Merger parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          '"' + text + "\" is not HOST:PORT, such as 127.0.0.1:7337 or [::1]:7337.");
    }
    String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
    return new Merger(host, Integer.parseInt(parts.group(3)));
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
