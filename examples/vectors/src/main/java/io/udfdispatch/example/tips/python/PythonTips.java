package io.udfdispatch.example.tips.python;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.session.VectorFunction;
import io.udfdispatch.arrow.session.VectorResult;
import io.udfdispatch.arrow.session.VectorSource;
import io.udfdispatch.example.tips.Tips;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Runs {@code tip_percent.py} in whichever worker the operator has deployed under the name
 * "python". Each call is a session, and the worker stays warm between them.
 */
@Component(immediate = true)
public final class PythonTips implements Tips {
  private static final WorkerScope SCOPE = WorkerScope.named("example-tips");
  private static final ArrowType DOUBLE =
      new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
  private static final Schema TRIPS =
      new Schema(List.of(Field.notNullable("fare", DOUBLE), Field.notNullable("tip", DOUBLE)));

  private final DispatcherManager manager;
  private final SpecificationCatalog catalog;
  private final VectorFunction function;

  @Activate
  public PythonTips(@Reference DispatcherManager manager, @Reference SpecificationCatalog catalog)
      throws IOException {
    this.manager = manager;
    this.catalog = catalog;
    try (InputStream source = PythonTips.class.getResourceAsStream("tip_percent.py")) {
      Udf.Builder udf =
          Udf.builder("python-source", source.readAllBytes())
              .name("tip_percent")
              .progressTimeout(Duration.ofSeconds(30));
      function = VectorFunction.of(udf, TRIPS);
    }
  }

  /** Cancels the calls under way, and ends the workers. */
  @Deactivate
  void stop() {
    manager.release(SCOPE);
  }

  @Override
  public double[] percentages(double[] fares, double[] tips) {
    if (fares.length != tips.length) {
      throw new IllegalArgumentException("There must be one tip for each fare.");
    }
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot trips = VectorSchemaRoot.create(TRIPS, allocator)) {
      for (int row = 0; row < fares.length; row++) {
        ((Float8Vector) trips.getVector(0)).setSafe(row, fares[row]);
        ((Float8Vector) trips.getVector(1)).setSafe(row, tips[row]);
      }
      trips.setRowCount(fares.length);
      return call(trips, allocator);
    }
  }

  private double[] call(VectorSchemaRoot trips, BufferAllocator allocator) {
    DoubleStream.Builder percentages = DoubleStream.builder();
    try (WorkerSession session = manager.open(catalog.get("python"), SCOPE, function.udf());
        VectorResult result = function.apply(session, VectorSource.of(trips), allocator)) {
      for (var batch = result.next(); batch.isPresent(); batch = result.next()) {
        Float8Vector column = (Float8Vector) batch.get().getVector("tip_percent");
        for (int row = 0; row < column.getValueCount(); row++) {
          percentages.add(column.get(row));
        }
      }
    }
    return percentages.build().toArray();
  }
}
