import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.FunctionContext;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Adds a column: the tip as a percentage of the fare. It is null where there is no fare. */
public class TipPercent implements BatchFunction {
  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot trips, FunctionContext context) {
    FieldVector fares = trips.getVector("fare");
    FieldVector tips = trips.getVector("tip");
    if (fares == null || tips == null) {
      throw new IllegalArgumentException("The table needs the columns fare and tip");
    }

    Float8Vector percent = new Float8Vector("tip_percent", context.allocator());
    for (int row = 0; row < trips.getRowCount(); row++) {
      Number fare = (Number) fares.getObject(row);
      Number tip = (Number) tips.getObject(row);
      if (fare != null && tip != null && fare.doubleValue() > 0) {
        percent.setSafe(row, Math.round(1000 * tip.doubleValue() / fare.doubleValue()) / 10.0);
      }
    }
    percent.setValueCount(trips.getRowCount());
    return trips.addVector(trips.getFieldVectors().size(), percent);
  }
}
