package io.udfdispatch.support;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.regex.Pattern;

/** IP addresses as text. */
public final class Addresses {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IPV4 = Pattern.compile("(" + OCTET + "\\.){3}" + OCTET);
  private static final Pattern IPV6 = Pattern.compile("[\\p{XDigit}:.]{2,45}");

  private Addresses() {}

  /** Reads an IP address, and never asks a name server. */
  public static Optional<InetAddress> literal(String text) {
    String bare = text.replaceFirst("^\\[(.*)]$", "$1");
    try {
      if (IPV4.matcher(text).matches()) {
        return Optional.of(InetAddress.getByName(text));
      }
      return bare.contains(":") && IPV6.matcher(bare).matches()
          ? Optional.of(InetAddress.getByName("[" + bare + "]"))
          : Optional.empty();
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }

  /** As in a URL. */
  public static String show(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}
