package io.udfdispatch.itests.karaf.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.example.scoring.Scoring;
import io.udfdispatch.example.tips.Tips;
import io.udfdispatch.spi.Configurable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeService;
import org.osgi.service.metatype.ObjectClassDefinition;

/**
 * An application inside Karaf, which the tests steer through the shell commands {@code caller:*}.
 * It holds at most one session for each scope. Arrow messages travel as Base64.
 */
public final class Caller implements BundleActivator {
  private static final String ECHO =
      """
      def echo(batch):
          print(f"echoing {batch.num_rows} rows", flush=True)
          return batch
      """;

  private final Map<String, WorkerSession> sessions = new ConcurrentHashMap<>();
  private BundleContext context;

  @Override
  public void start(BundleContext context) {
    this.context = context;
    String[] commands = {"tip", "score", "open", "exchange", "finish", "descriptions"};
    context.registerService(
        Object.class,
        this,
        new Hashtable<>(Map.of("osgi.command.scope", "caller", "osgi.command.function", commands)));
  }

  /** Leaves its sessions open: ending them is up to the platform. */
  @Override
  public void stop(BundleContext context) {}

  /** Calls the example application, which is installed after this bundle. */
  public void score(String tenant, String amount) {
    var payment = new Scoring.Payment(new BigDecimal(amount), "FR", 1);
    System.out.println(String.valueOf(service(Scoring.class).score(tenant, payment).risk()));
  }

  /** Calls the example on vectors. */
  public void tip(String fare, String tip) {
    double[] fares = {Double.parseDouble(fare)};
    double[] tips = {Double.parseDouble(tip)};
    System.out.println(String.valueOf(service(Tips.class).percentages(fares, tips)[0]));
  }

  /** Prints the dispatcher's name, its version and its transport. */
  public void open(String scope, String specification, String schema) {
    byte[] message = Base64.getDecoder().decode(schema);
    Udf echo =
        Udf.builder("python-source", ECHO.getBytes(UTF_8))
            .name("echo")
            .inputSchema(message)
            .outputSchema(message)
            .build();
    WorkerSession session =
        service(DispatcherManager.class)
            .open(
                service(SpecificationCatalog.class).get(specification),
                WorkerScope.named(scope),
                echo);
    sessions.put(scope, session);
    var factory = session.dispatcher().factory();
    System.out.println(
        factory.name() + " " + factory.version() + " " + session.dispatcher().description());
  }

  public void exchange(String scope, String batch) {
    InputBatch input = InputBatch.of(ByteBuffer.wrap(Base64.getDecoder().decode(batch)));
    ByteBuffer output = sessions.get(scope).pull(InputSource.request(input)).orElseThrow();
    System.out.println(UTF_8.decode(Base64.getEncoder().encode(output)).toString());
  }

  /** Prints the kind of the session's failure, or FINISHED. */
  public void finish(String scope) {
    try (WorkerSession session = sessions.remove(scope)) {
      System.out.println(session.pull(InputSource.empty()).isEmpty() ? "FINISHED" : "MORE OUTPUT");
    } catch (UdfException e) {
      System.out.println(e.kind().name());
    }
  }

  /** A line for each setting that a component takes, with what Metatype says of it. */
  public void descriptions() throws InvalidSyntaxException {
    List<String> lines = new ArrayList<>();
    for (ServiceReference<Configurable> reference :
        context.getServiceReferences(Configurable.class, null)) {
      Configurable component = context.getService(reference);
      AttributeDefinition[] attributes =
          service(MetaTypeService.class)
              .getMetaTypeInformation(reference.getBundle())
              .getObjectClassDefinition(component.pid(), null)
              .getAttributeDefinitions(ObjectClassDefinition.ALL);
      for (String name : component.values().keySet()) {
        String description = "";
        for (AttributeDefinition attribute : attributes) {
          if (attribute.getID().equals(name) && attribute.getDescription() != null) {
            description = attribute.getDescription();
          }
        }
        lines.add(component.pid() + " " + name + ": " + description);
      }
    }
    System.out.println(String.join("\n", lines));
  }

  private <T> T service(Class<T> type) {
    ServiceReference<T> reference = context.getServiceReference(type);
    if (reference == null) {
      throw new IllegalStateException("There is no " + type.getSimpleName() + " service.");
    }
    return context.getService(reference);
  }
}
