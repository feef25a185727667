package io.udfdispatch.benchmarks.cases;

import io.udfdispatch.benchmarks.baseline.StockEcho;
import io.udfdispatch.benchmarks.cases.Setup.Language;
import io.udfdispatch.benchmarks.cases.Setup.Route;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.measure.ProcessorTime;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Unit;
import io.udfdispatch.support.Deadline;
import java.util.ArrayList;
import java.util.List;

/** The processor time of workers that have had a session, and wait for the next. */
final class Idling {
  private Idling() {}

  static List<Comparison> workers(Setup setup) throws Exception {
    Batch batch = new Batch(1024);
    List<Comparison> lines = new ArrayList<>();
    for (Language language : Language.values()) {
      StockEcho stock = setup.stock(language);
      stock.sendOneAtATime(batch, Deadline.after(setup.schedule().round()));
      List<Side> sides = new ArrayList<>(List.of(ProcessorTime.of(stock.serverPid())));
      for (Route route : Route.values()) {
        DispatcherEcho ours = setup.ours(language, route);
        ours.sendOneAtATime(batch, Deadline.after(setup.schedule().round()));
        sides.add(ProcessorTime.of(ours.workers().get(0).pid().orElseThrow()));
      }
      List<Sample> samples = setup.schedule().shortened().compare(sides.toArray(Side[]::new));
      for (Route route : Route.values()) {
        String work =
            "Processor time in an idle second, %s, %s".formatted(language.title, route.title);
        Sample ours = samples.get(route == Route.GRPC ? 1 : 2);
        lines.add(Comparison.ofCost(work, Unit.SECONDS, ours, language.stock, samples.get(0)));
      }
    }
    return lines;
  }
}
