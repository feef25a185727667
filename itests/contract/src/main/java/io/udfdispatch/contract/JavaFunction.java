package io.udfdispatch.contract;

import io.udfdispatch.worker.FunctionContext;
import io.udfdispatch.worker.StreamFunction;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.function.Consumer;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Each {@link Behaviour} on our Java worker. It travels there alone, as the payload. */
final class JavaFunction implements StreamFunction {
  static final String BEHAVIOUR = "contract.behaviour";

  /** A property outlives the session's class loader. A process id is not unique in a sandbox. */
  @Override
  public void apply(
      Iterable<VectorSchemaRoot> input, Consumer<VectorSchemaRoot> output, FunctionContext context)
      throws InterruptedException {
    String behaviour = context.conf().getOrDefault(BEHAVIOUR, "");
    switch (behaviour) {
      case "ECHO", "LARGE_ECHO" -> input.forEach(output);
      case "SINK" -> input.forEach(batch -> {});
      case "GENERATE" -> output.accept(numbers(0, Behaviour.GENERATED, context));
      case "FAIL" -> {
        output.accept(numbers(0, Behaviour.GENERATED, context));
        throw new IllegalStateException(Behaviour.COMPLAINT);
      }
      case "STALL" -> Thread.sleep(Long.MAX_VALUE);
      case "DIE" -> Runtime.getRuntime().halt(3);
      case "IDENTIFY" -> {
        // In the sandbox, every worker has the same process id.
        RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
        output.accept(numbers((jvm.getStartTime() << 22) + jvm.getPid(), 1, context));
      }
      default -> throw new IllegalArgumentException("There is no behaviour " + behaviour);
    }
  }

  private static VectorSchemaRoot numbers(long first, int rows, FunctionContext context) {
    BigIntVector column = new BigIntVector("n", context.allocator());
    for (int row = 0; row < rows; row++) {
      column.setSafe(row, first + row);
    }
    column.setValueCount(rows);
    return VectorSchemaRoot.of(column);
  }
}
