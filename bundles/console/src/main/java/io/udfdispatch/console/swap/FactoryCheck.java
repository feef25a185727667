package io.udfdispatch.console.swap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.text.Secrets;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.RefusedException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/**
 * Has a new factory make a dispatcher. The manager would find a broken one only with its first
 * session, and on a quiet host the old version would be gone by then.
 */
final class FactoryCheck {
  /** As long as the manager gives a new version. */
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

  /** The check must not clean up an environment that the old version has just handed over. */
  private static final Duration HAND_OVER = Duration.ofMinutes(5);

  private FactoryCheck() {}

  /**
   * Throws {@link RefusedException} with the reason if the factory fails.
   *
   * @param specification one that the old version takes, if any is known
   * @param inUse whether the old version has a dispatcher for it, so that a refusal is a fault
   */
  static void run(
      BundleContext context,
      Threads threads,
      ServiceReference<?> service,
      Optional<WorkerSpecification> specification,
      boolean inUse)
      throws InterruptedException {
    String subject = "its dispatcher " + service.getProperty(DispatcherFactory.NAME);
    if (!(context.getService(service) instanceof DispatcherFactory factory)) {
      throw new RefusedException(
          subject + " cannot be activated. The container's log has the reason.");
    }
    FutureTask<Boolean> creation =
        new FutureTask<>(
            () -> specification.ifPresent(known -> factory.create(known).handOver(HAND_OVER)),
            true);
    try {
      threads.start("factory-check", creation);
      creation.get(TIME_LIMIT.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      if (inUse || !(e.getCause() instanceof UdfException)) {
        throw new RefusedException(
            subject
                + " fails: "
                + Secrets.hide(specification.orElseThrow(), String.valueOf(e.getCause())));
      }
    } catch (TimeoutException e) {
      throw new RefusedException(
          subject + " has not answered after " + Words.duration(TIME_LIMIT) + ".");
    } finally {
      creation.cancel(true);
      context.ungetService(service);
    }
  }
}
