package io.udfdispatch.example.scoring;

import java.math.BigDecimal;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Scores payments for many tenants, each of which has a model of its own. Thread-safe. */
@ProviderType
public interface Scoring {
  record Payment(BigDecimal amount, String country, int priorPayments) {}

  /** The risk is from 0 to 1. */
  record Score(String tenant, double risk, List<String> reasons) {}

  /**
   * A tenant's first call loads its model.
   *
   * @throws io.udfdispatch.api.UdfException if the amount is not positive, or the worker fails
   */
  Score score(String tenant, Payment payment);

  /** Frees all that a tenant holds, once its calls have ended. */
  void remove(String tenant);
}
