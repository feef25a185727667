import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.FunctionContext;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The job of styles.py, in Java. */
public class AddTotal implements BatchFunction {
  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot trips, FunctionContext context) {
    Float8Vector fare = (Float8Vector) trips.getVector("fare");
    Float8Vector tip = (Float8Vector) trips.getVector("tip");
    Float8Vector total = new Float8Vector("total", context.allocator());
    for (int row = 0; row < trips.getRowCount(); row++) {
      total.setSafe(row, fare.get(row) + tip.get(row));
    }
    total.setValueCount(trips.getRowCount());
    List<FieldVector> columns = new ArrayList<>(trips.getFieldVectors());
    columns.add(total);
    return new VectorSchemaRoot(columns);
  }
}
