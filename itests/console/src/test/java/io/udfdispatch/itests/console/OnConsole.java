package io.udfdispatch.itests.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.fixtures.Swapper;
import io.udfdispatch.fixtures.TestJar;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** A test with a platform and a console of its own, which must leave nothing behind. */
@Tag("python")
abstract class OnConsole {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout")).normalize();
  static final Path TARGET = CHECKOUT.resolve("itests/console/target");
  static final String CONSOLE = "io.udfdispatch.console";
  static final String SECRET = "s3cret-value";
  static final String ECHO = "return batch";
  static final String STDIO = "\"transport\": \"stdio\"";

  record Answer(int status, String body) {}

  @TempDir Path folder;
  final Platform.Builder settings = Platform.builder();
  int port;
  Platform platform;
  Gogo shell;

  @BeforeEach
  void prepare() throws IOException {
    port = Ports.claim();
    settings
        .install(bundle("udf-dispatch-console"))
        .set("consolePort", port)
        .set("specificationDirectory", folder.toString())
        .set("terminationGraceMillis", 500);
    deploy("python", STDIO);
  }

  @AfterEach
  void stopClean() throws Exception {
    if (platform != null) {
      platform.close();
    }
    assertThat(Census.threads()).isEmpty();
    assertThat(beans()).isEmpty();
    eventually(() -> assertThat(Census.processes()).isEmpty());
  }

  /** Adds Gogo and Config Admin only now, so the console has started without them. */
  void addShell() throws IOException, BundleException {
    for (String name : List.of("configadmin", "gogo.runtime", "gogo.command")) {
      try (InputStream jar = Files.newInputStream(bundle("org.apache.felix." + name))) {
        platform.bundleContext().installBundle(name, jar).start();
      }
    }
    shell = new Gogo(platform.bundleContext());
  }

  void startWithShell() throws IOException, BundleException {
    platform = settings.start();
    addShell();
  }

  static Path bundle(String artifact) {
    return TARGET.resolve("bundles/" + artifact + ".jar");
  }

  Bundle installed(String symbolicName) {
    return Swapper.find(platform.bundleContext(), symbolicName);
  }

  /** Writes a copy of the process dispatcher's jar with another version, and without some files. */
  Path processJar(String version, Predicate<String> leftOut) throws IOException {
    TestJar copy = new TestJar();
    try (JarFile jar = new JarFile(bundle("udf-dispatch-process").toFile())) {
      jar.getManifest()
          .getMainAttributes()
          .forEach((name, value) -> copy.header(name.toString(), value.toString()));
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (!entry.getName().equals(JarFile.MANIFEST_NAME) && !leftOut.test(entry.getName())) {
          copy.entry(entry.getName(), jar.getInputStream(entry).readAllBytes());
        }
      }
    }
    return copy.header(Constants.BUNDLE_VERSION, version).write(folder.resolve("process.jar"));
  }

  /** Writes a named specification of the Python worker, with these properties in JSON. */
  Path deploy(String name, String properties) throws IOException {
    String python =
        requireNonNull(System.getenv("VIRTUAL_ENV"), "bin/test sets VIRTUAL_ENV.") + "/bin/python";
    return deploy(
        name, properties, python, CHECKOUT + "/workers/python/target/udf-python/udf_worker.py");
  }

  Path deploy(String name, String properties, String... command) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".json"),
        """
        { "capabilities": { "supportedDataFormats": ["ARROW"], "supportsReuse": true,
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"] },
          "direct": { "runner": { "command": ["%s"], "environmentVariables": { "API_KEY": "%s" } },
                      "properties": { "connection": { "unixDomainSocket": {} }, "initializationTimeoutMs": 30000 } },
          "properties": { %s } }
        """
            .formatted(String.join("\", \"", command), SECRET, properties));
  }

  /** Opens a session of a Python function with that name and body. */
  WorkerSession open(String specification, WorkerScope scope, String name, String body) {
    String source = "import os, sys, udfdispatch\ndef " + name + "(batch):\n" + body.indent(4);
    Udf function =
        Udf.builder("python-source", source.getBytes(UTF_8))
            .name(name)
            .inputSchema(Numbers.schema())
            .outputSchema(Numbers.schema())
            .build();
    return platform
        .manager()
        .open(platform.specificationCatalog().get(specification), scope, function);
  }

  static void finish(WorkerSession session, InputSource input) {
    try (session) {
      while (session.pull(input).isPresent()) {
        // Only the traffic matters.
      }
    }
  }

  static void finish(WorkerSession session) {
    finish(session, new Numbers(0, 1, 100));
  }

  void run(String specification, String scope, String body) {
    finish(open(specification, WorkerScope.named(scope), "f", body));
  }

  static UdfException failure(Runnable call) {
    UdfException failure = catchThrowableOfType(UdfException.class, call::run);
    assertThat(failure).as("a failure").isNotNull();
    return failure;
  }

  /** The page's address with its token, found as a host without a shell finds it. */
  String pageAddress() throws InvalidSyntaxException {
    BundleContext context = platform.bundleContext();
    ServiceReference<?> reference =
        context.getServiceReferences(Supplier.class.getName(), "(io.udfdispatch.console=page)")[0];
    Optional<?> address = (Optional<?>) ((Supplier<?>) context.getService(reference)).get();
    context.ungetService(reference);
    return (String) address.orElseThrow();
  }

  Answer getWithToken(String path) throws IOException, InvalidSyntaxException {
    return get(path + "?" + URI.create(pageAddress()).getQuery());
  }

  Answer get(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url(path)).toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(60_000);
    int status = connection.getResponseCode();
    try (InputStream body =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return new Answer(status, new String(body.readAllBytes(), UTF_8));
    }
  }

  String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getByName("127.0.0.1"));
  }

  static Set<ObjectName> beans() throws MalformedObjectNameException {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("io.udfdispatch:*"), null);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(assertion);
  }
}
