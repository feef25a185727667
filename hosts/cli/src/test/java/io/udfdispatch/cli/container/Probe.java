package io.udfdispatch.cli.container;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

/** An application bundle whose sessions a test drives with shell commands. */
public final class Probe implements BundleActivator {
  private final Map<String, WorkerSession> sessions = new ConcurrentHashMap<>();
  private BundleContext context;

  @Override
  public void start(BundleContext context) throws IOException, InterruptedException {
    if (context.getBundle().getHeaders().get("Probe-Fails") != null) {
      throw new IllegalStateException("No licence");
    }
    if (context.getBundle().getHeaders().get("Probe-Hangs") != null) {
      System.out.println("hanging");
      Thread.sleep(Long.MAX_VALUE);
    }
    this.context = context;
    String specification = context.getBundle().getHeaders().get("Probe-Opens");
    if (specification != null) {
      open("own", specification);
    }
    context.registerService(
        Probe.class,
        this,
        FrameworkUtil.asDictionary(
            Map.of(
                "osgi.command.scope",
                "probe",
                "osgi.command.function",
                new String[] {"open", "finish", "tips", "version", "write", "read"})));
  }

  /** As an application would, it gives up the sessions that it still has. */
  @Override
  public void stop(BundleContext context) {
    sessions.forEach(
        (name, session) -> {
          session.close();
          System.out.println(
              name + " " + session.outcome().flatMap(Outcome::failure).map(Probe::describe).get());
        });
  }

  /** Opens a session, and sends one batch through it. The one named late has another scope. */
  public String open(String name, String specification) throws IOException {
    byte[] schema = Files.readAllBytes(Path.of("schema.bin"));
    Udf udf =
        Udf.builder("java-jar", Files.readAllBytes(Path.of("function.jar")))
            .inputSchema(schema)
            .outputSchema(schema)
            .build();
    ByteBuffer batch = batch();
    return answer(
        name,
        () -> {
          WorkerSession session =
              service(DispatcherManager.class)
                  .open(
                      service(SpecificationCatalog.class).get(specification),
                      WorkerScope.named(name.equals("late") ? "another" : "acme"),
                      udf);
          sessions.put(name, session);
          session.pull(InputSource.request(InputBatch.of(batch))).orElseThrow();
          return "is open on " + session.dispatcher().factory();
        });
  }

  /** Sends another batch, and then the end. */
  public String finish(String name) throws IOException {
    ByteBuffer batch = batch();
    return answer(
        name,
        () -> {
          try (WorkerSession session = sessions.remove(name)) {
            session.pull(InputSource.request(InputBatch.of(batch))).orElseThrow();
            return session.pull(InputSource.empty()).isEmpty() ? "finished" : "has more";
          }
        });
  }

  /** Calls the example application. */
  public String tips() throws Exception {
    Object tips =
        context.getService(
            context.getAllServiceReferences("io.udfdispatch.example.tips.Tips", null)[0]);
    Object percentages =
        tips.getClass()
            .getMethod("percentages", double[].class, double[].class)
            .invoke(tips, new double[] {10, 40}, new double[] {2, 10});
    return Arrays.toString((double[]) percentages);
  }

  public String version() {
    return "probe " + context.getBundle().getVersion();
  }

  /** Writes to the bundle's own data folder. */
  public String write(String text) throws IOException {
    Files.writeString(context.getDataFile("note").toPath(), text);
    return "written";
  }

  public String read() throws IOException {
    return version() + " has " + Files.readString(context.getDataFile("note").toPath());
  }

  private static ByteBuffer batch() throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(Path.of("batch.bin")));
  }

  private <T> T service(Class<T> type) {
    return context.getService(context.getServiceReference(type));
  }

  private static String answer(String name, Supplier<String> call) {
    try {
      return name + " " + call.get();
    } catch (UdfException e) {
      return name + " " + describe(e);
    }
  }

  private static String describe(UdfException failure) {
    return "failed: %s%s: %s"
        .formatted(failure.kind(), failure.isRetryable() ? ", retryable" : "", failure.summary());
  }
}
