import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.worker.FunctionContext;
import io.udfdispatch.worker.StreamFunction;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Reads every batch, then gives one row for each borough: its trips and the sum of their fares. */
public class BoroughTotals implements StreamFunction {
  @Override
  public void apply(
      Iterable<VectorSchemaRoot> input,
      Consumer<VectorSchemaRoot> output,
      FunctionContext context) {
    Map<String, DoubleSummaryStatistics> totals = new TreeMap<>();
    for (VectorSchemaRoot batch : input) {
      FieldVector boroughs = batch.getVector("pickup_borough");
      FieldVector fares = batch.getVector("fare");
      for (int row = 0; row < batch.getRowCount(); row++) {
        String borough = Objects.toString(boroughs.getObject(row), "unknown");
        Number fare = (Number) fares.getObject(row);
        totals
            .computeIfAbsent(borough, name -> new DoubleSummaryStatistics())
            .accept(fare == null ? 0 : fare.doubleValue());
      }
    }

    VarCharVector boroughs = new VarCharVector("borough", context.allocator());
    BigIntVector trips = new BigIntVector("trips", context.allocator());
    Float8Vector fares = new Float8Vector("fares", context.allocator());
    int row = 0;
    for (var total : totals.entrySet()) {
      boroughs.setSafe(row, total.getKey().getBytes(UTF_8));
      trips.setSafe(row, total.getValue().getCount());
      fares.setSafe(row, Math.round(100 * total.getValue().getSum()) / 100.0);
      row++;
    }
    VectorSchemaRoot result = VectorSchemaRoot.of(boroughs, trips, fares);
    result.setRowCount(row);
    output.accept(result);
  }
}
