package io.udfdispatch.spark.internals;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import scala.PartialFunction;
import scala.jdk.javaapi.CollectionConverters;

/** Decides where rows become columns around {@link MapInWorkerExec}, and columns rows. */
final class Transitions extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return physical(Transitions::copyOurColumnsBelow);
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return physical(Transitions::removeConversionToColumns);
  }

  /**
   * Our batch is freed when the next is asked for, and a columnar node may keep it longer, as Spark
   * 4.3's does for scalar Arrow UDFs. A projection takes only rows, so Spark copies them below it.
   */
  private static SparkPlan copyOurColumnsBelow(SparkPlan node) {
    if (!node.supportsColumnar() || node instanceof MapInWorkerExec || node instanceof UnionExec) {
      return node;
    }
    return node.withNewChildren(
        Scala.seq(children(node).stream().map(Transitions::withoutOurColumns).toList()));
  }

  private static SparkPlan withoutOurColumns(SparkPlan node) {
    return givesOurColumns(node)
        ? new ProjectExec(Scala.seq(CollectionConverters.asJava(node.output())), node)
        : node;
  }

  private static boolean givesOurColumns(SparkPlan node) {
    return node instanceof MapInWorkerExec
        || (node instanceof UnionExec
            && children(node).stream().anyMatch(Transitions::givesOurColumns));
  }

  /** Spark converts rows to columns below each columnar node. Ours reads rows directly. */
  private static SparkPlan removeConversionToColumns(SparkPlan node) {
    return node instanceof MapInWorkerExec
            && node.children().head() instanceof RowToColumnarExec below
        ? node.withNewChildren(below.children())
        : node;
  }

  private static List<SparkPlan> children(SparkPlan node) {
    return CollectionConverters.asJava(node.children());
  }

  private static Rule<SparkPlan> physical(UnaryOperator<SparkPlan> rewrite) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(PartialFunction.fromFunction(rewrite::apply));
      }
    };
  }
}
