package io.udfdispatch.functions;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.fixtures.Background;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Whatever fails beside a call, it gets its own answer or a failure that is allowed. The seed fixes
 * what each thread does, though not the timing. -Dseed=N gives other runs.
 */
class OwnAnswersIT extends OnPlatform {
  private static final int THREADS = 12;
  private static final int ROUNDS = 40;
  private static final String SOURCE =
      """
      reused = {}
      def one(id: int, fate: str, text: str, log: str):
          file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
          os.write(file, b"%d\\n" % id)
          os.close(file)
          if fate == "RAISES": raise ValueError(f"<{id}>")
          if fate == "CRASHES": os._exit(1)
          if fate == "SLOW": time.sleep(0.01)
          reused.update(id=id + 0.5 * (fate == "MISFITS"), text=text[::-1])
          return reused
      async def later(id: int, fate: str, text: str, log: str):
          await asyncio.sleep(id % 3 / 1000)
          return one(id, fate, text, log)
      def columns(rows: pa.RecordBatch, log: str):
          return pa.RecordBatch.from_pylist([dict(one(**row, log=log)) for row in rows.to_pylist()])
      """;

  enum Fate {
    ANSWERS,
    SLOW,
    RAISES,
    MISFITS,
    CRASHES,
    UNSENDABLE
  }

  record Question(long id, Fate fate, String text) {}

  record Reply(long id, String text) {}

  private final LongAdder started = new LongAdder();
  private final LongAdder answered = new LongAdder();
  private final LongAdder reported = new LongAdder();
  private boolean isRepeatable;

  @ParameterizedTest
  @CsvSource({"one, false, 1", "one, true, 2", "later, false, 3", "columns, true, 4"})
  void everyAnswerReachesItsOwnCaller(String function, boolean repeatable, long seed)
      throws Exception {
    isRepeatable = repeatable;
    platform.bundleContext().registerService(ActivityListener.class, new Reports(), null);
    Path log = folder.resolve("log");
    FunctionBuilder builder =
        python(SOURCE + "f = " + function).parameter("log", log).batched().workers(2);
    var handle = open(repeatable ? builder.repeatable() : builder, Question.class, Reply.class);
    long base = 1000 * (seed + 10 * Long.getLong("seed", 0));
    IntStream.range(0, THREADS)
        .mapToObj(thread -> Background.run(() -> work(handle, thread, new Random(base + thread))))
        .toList()
        .forEach(Background::get);
    handle.close();

    assertThat(answered.sum()).isGreaterThan(started.sum() / 2);
    assertThat(reported.sum()).isEqualTo(started.sum());
    if (!repeatable) {
      assertThat(Files.readAllLines(log)).doesNotHaveDuplicates();
    }
  }

  private void work(FunctionHandle<Question, Reply> handle, int thread, Random random) {
    long id = thread * 1_000_000L;
    for (int round = 0; round < ROUNDS; round++) {
      List<Runnable> checks = new ArrayList<>();
      for (int left = 1 + random.nextInt(20); left > 0; left--) {
        boolean crashes = thread < 2 && round == 10 + 15 * thread && left == 1;
        Question question = question(id++, crashes ? Fate.CRASHES : fate(random), random);
        started.increment();
        if (random.nextInt(4) == 0) {
          check(question, () -> handle.call(question), false);
        } else {
          CompletableFuture<Reply> future = handle.callAsync(question);
          boolean isCancelled = random.nextInt(20) == 0 && future.cancel(true);
          checks.add(() -> check(question, future::join, isCancelled));
        }
      }
      if (thread == 2 && round == ROUNDS / 2) {
        platform.manager().release(WorkerScope.DEFAULT);
      }
      checks.forEach(Runnable::run);
    }
  }

  private static Fate fate(Random random) {
    Fate[] rare = {Fate.SLOW, Fate.RAISES, Fate.MISFITS, Fate.UNSENDABLE};
    return random.nextInt(25) == 0 ? rare[random.nextInt(rare.length)] : Fate.ANSWERS;
  }

  private static Question question(long id, Fate fate, Random random) {
    String padding = "é".repeat(random.nextInt(100) == 0 ? 100_000 : random.nextInt(20));
    return new Question(id, fate, fate == Fate.UNSENDABLE ? "\ud800" : id + padding);
  }

  private void check(Question question, Supplier<Reply> call, boolean isCancelled) {
    try {
      Reply reply = call.get();
      assertThat(question.fate).isIn(Fate.ANSWERS, Fate.SLOW);
      assertThat(reply)
          .isEqualTo(new Reply(question.id, new StringBuilder(question.text).reverse().toString()));
      answered.increment();
    } catch (CancellationException cancelled) {
      assertThat(isCancelled).isTrue();
    } catch (CompletionException failed) {
      assertAllowed(question, (UdfException) failed.getCause());
    } catch (UdfException failure) {
      assertAllowed(question, failure);
    }
  }

  private void assertAllowed(Question question, UdfException failure) {
    boolean isAllowed =
        switch (failure.kind()) {
          case INPUT -> question.fate == Fate.UNSENDABLE;
          case FUNCTION ->
              (question.fate == Fate.RAISES && failure.summary().contains("<" + question.id + ">"))
                  || (question.fate == Fate.MISFITS
                      && Stream.of(question.id + ".5", "" + (question.id + 0.5))
                          .anyMatch(failure.summary()::contains));
          case WORKER_DIED -> question.fate == Fate.CRASHES || !isRepeatable;
          default -> failure.kind() == Kind.CANCELLED && failure.summary().contains("released");
        };
    assertThat(isAllowed).as("%s for %s %s", failure, question.id, question.fate).isTrue();
  }

  private final class Reports implements ActivityListener {
    @Override
    public void callEnded(CallEnd call) {
      reported.increment();
    }
  }
}
