package io.udfdispatch.console.page;

import io.udfdispatch.console.http.AccessTokens;
import io.udfdispatch.console.http.WebServer;
import io.udfdispatch.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * Gives the URL that opens the status page, with its token, or nothing while there is no port.
 *
 * <p>Other bundles get it as a service. It is no service property, setting or log entry, since
 * Karaf shows those to every user of its shell.
 */
public final class PageAddress implements Supplier<Optional<String>> {
  private final WebServer server;
  private final AccessTokens tokens;

  public PageAddress(WebServer server, AccessTokens tokens) {
    this.server = server;
    this.tokens = tokens;
  }

  public ServiceRegistration<?> register(BundleContext context) {
    return context.registerService(
        Supplier.class.getName(),
        this,
        FrameworkUtil.asDictionary(Map.of("io.udfdispatch.console", "page")));
  }

  @Override
  public Optional<String> get() {
    return server.address().map(bound -> "http://" + authority(bound) + "/?" + tokens.query());
  }

  private static String authority(InetSocketAddress bound) {
    return bound.getAddress().isAnyLocalAddress()
        ? "localhost:" + bound.getPort()
        : Addresses.show(bound);
  }
}
