package io.udfdispatch.example.scoring.python;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.example.scoring.Scoring;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.Functions;
import java.net.URL;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Each tenant has a scope, and so workers that serve nobody else. */
@Component(immediate = true)
public final class PythonScoring implements Scoring {
  private final URL source = requireNonNull(PythonScoring.class.getResource("scorer.py"));
  private final Map<String, Tenant> tenants = new ConcurrentHashMap<>();
  private final Functions functions;
  private final DispatcherManager manager;

  @Activate
  public PythonScoring(@Reference Functions functions, @Reference DispatcherManager manager) {
    this.functions = functions;
    this.manager = manager;
  }

  @Override
  public Score score(String tenant, Payment payment) {
    return tenants.computeIfAbsent(tenant, Tenant::new).handle().call(payment);
  }

  private FunctionHandle<Payment, Score> open(String tenant) {
    return functions
        .python(source, "Scorer")
        .scope(scopeOf(tenant))
        .parameter("tenant", tenant)
        .timeout(Duration.ofSeconds(10))
        .open(Payment.class, Score.class);
  }

  @Override
  public void remove(String tenant) {
    Tenant removed = tenants.remove(tenant);
    if (removed != null) {
      removed.close();
    }
  }

  @Deactivate
  void stop() {
    tenants.keySet().forEach(this::remove);
  }

  private static WorkerScope scopeOf(String tenant) {
    return WorkerScope.named("scoring-" + tenant);
  }

  /** Has a lock of its own, so that loading one tenant's model holds up no other tenant. */
  private final class Tenant {
    private final String name;
    private final Lock lock = new ReentrantLock();
    private @Nullable FunctionHandle<Payment, Score> handle;
    private boolean isRemoved;

    Tenant(String name) {
      this.name = name;
    }

    FunctionHandle<Payment, Score> handle() {
      lock.lock();
      try {
        if (isRemoved) {
          throw new IllegalStateException("The tenant " + name + " has just been removed.");
        }
        handle = handle == null ? open(name) : handle;
        return handle;
      } finally {
        lock.unlock();
      }
    }

    void close() {
      lock.lock();
      try {
        isRemoved = true;
        if (handle != null) {
          handle.close();
        }
        manager.release(scopeOf(name));
      } finally {
        lock.unlock();
      }
    }
  }
}
