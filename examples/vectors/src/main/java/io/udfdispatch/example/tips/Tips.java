package io.udfdispatch.example.tips;

import org.osgi.annotation.versioning.ProviderType;

/** Works out how well trips were tipped. Thread-safe. */
@ProviderType
public interface Tips {
  /**
   * Each tip as a percentage of the fare at the same index.
   *
   * @throws IllegalArgumentException if the arrays differ in length
   * @throws io.udfdispatch.api.UdfException if a fare is not positive, or the worker fails
   */
  double[] percentages(double[] fares, double[] tips);
}
