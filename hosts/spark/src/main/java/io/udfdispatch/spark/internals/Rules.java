package io.udfdispatch.spark.internals;

import io.udfdispatch.spark.function.SparkFunction;
import io.udfdispatch.spark.function.SpecifiedFunction;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * How a function gets from a client's plan to {@link MapInWorkerExec}. Clients need only Spark's
 * public API, so classic and Connect sessions use the same path: PySpark calls its own {@code
 * mapInArrow} or {@code mapInPandas} with a marked name, and the JVM gives a hint.
 */
public final class Rules {
  /** Starts the name of a function that is ours, until it is bound. */
  private static final String MARK = "udfdispatch:";

  private Rules() {}

  public static void addTo(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(session -> logical(node -> resolveHint(node, session)));
    extensions.injectPostHocResolutionRule(session -> logical(node -> bind(node, session)));
    extensions.injectPlannerStrategy(session -> new Strategy());
    extensions.injectColumnar(session -> new Transitions());
  }

  /** Runs first, since the nodes above must not be resolved against the input's columns. */
  private static LogicalPlan resolveHint(LogicalPlan node, SparkSession session) {
    if (!(node instanceof UnresolvedHint hint) || !hint.name().equals(SpecifiedFunction.HINT)) {
      return node;
    }
    List<Expression> parameters = CollectionConverters.asJava(hint.parameters());
    if (!(parameters.size() == 2
        && parameters.get(0) instanceof Literal first
        && first.value() instanceof byte[] encoded
        && parameters.get(1) instanceof Literal second
        && DataType.fromJson(String.valueOf(second.value())) instanceof StructType output)) {
      throw new IllegalArgumentException(
          "The hint " + hint.name() + " is for UdfDispatch.map alone.");
    }
    SparkFunction function = SpecifiedFunction.decode(encoded);
    PythonUDF marked =
        new PythonUDF(
            MARK + function.name(),
            new PlannedFunction(function, Sessions.enter(session).name(), List.of(), output),
            output,
            Scala.seq(List.of()),
            PythonEvalType.SQL_MAP_ARROW_ITER_UDF(),
            true,
            NamedExpression.newExprId());
    Seq<Attribute> columns =
        Scala.seq(
            CollectionConverters.asJava(
                DataTypeUtils.toAttributes(SpecifiedFunction.hintOutput(output))));
    return new MapInArrow(marked, columns, hint.child(), false, Option.empty());
  }

  /** Gives a marked function its scope, and all input columns so that none is pruned. */
  private static LogicalPlan bind(LogicalPlan node, SparkSession session) {
    PythonUDF marked = functionOf(node).filter(udf -> udf.name().startsWith(MARK)).orElse(null);
    if (marked == null || !node.resolved()) {
      return node;
    }
    LogicalPlan child = node.children().head();
    String name = marked.name().substring(MARK.length());
    PlannedFunction planned =
        new PlannedFunction(
            marked.func() instanceof PlannedFunction hinted
                ? hinted.function()
                : PySparkFunction.of(name, node instanceof MapInPandas, marked.func()),
            Sessions.enter(session).name(),
            List.of(child.schema().fieldNames()),
            (StructType) marked.dataType());
    PythonUDF bound =
        marked.copy(
            name,
            planned,
            marked.dataType(),
            Scala.seq(CollectionConverters.asJava(child.output())),
            marked.evalType(),
            marked.udfDeterministic(),
            marked.resultId());
    return node.mapExpressions(expression -> expression instanceof PythonUDF ? bound : expression);
  }

  private static Optional<PythonUDF> functionOf(LogicalPlan node) {
    Expression function =
        node instanceof MapInArrow arrow
            ? arrow.functionExpr()
            : node instanceof MapInPandas pandas ? pandas.functionExpr() : null;
    return function instanceof PythonUDF udf ? Optional.of(udf) : Optional.empty();
  }

  private static Rule<LogicalPlan> logical(UnaryOperator<LogicalPlan> rewrite) {
    return new Rule<>() {
      @Override
      public LogicalPlan apply(LogicalPlan plan) {
        return plan.resolveOperatorsUp(PartialFunction.fromFunction(rewrite::apply));
      }
    };
  }

  private static final class Strategy extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan node) {
      if (functionOf(node).map(PythonUDF::func).orElse(null) instanceof PlannedFunction function) {
        SparkPlan child = planLater(node.children().head());
        return Scala.seq(List.of(new MapInWorkerExec(function, node.output(), child)));
      }
      return Scala.seq(List.of());
    }
  }
}
