package io.udfdispatch.functions;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value arrives unchanged, or its call fails. */
class TypesIT extends OnPlatform {
  record Point(int x, Optional<String> label) {}

  record Everything(
      boolean flag,
      byte tiny,
      short small,
      int whole,
      long large,
      float narrow,
      double wide,
      char letter,
      Long boxed,
      String text,
      byte[] bytes,
      BigDecimal decimal,
      BigInteger huge,
      UUID id,
      DayOfWeek day,
      LocalDate date,
      LocalTime time,
      LocalDateTime local,
      Instant instant,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      Duration span,
      float[] vector,
      List<Point> points,
      Set<String> tags,
      Map<LocalDate, List<BigDecimal>> prices,
      Optional<Point> origin) {}

  private static Everything full(String decimal, OffsetDateTime offset, ZonedDateTime zoned) {
    return new Everything(
        true,
        Byte.MIN_VALUE,
        Short.MAX_VALUE,
        -1,
        Long.MIN_VALUE,
        0.1f,
        -0.0,
        'é',
        Long.MAX_VALUE,
        "a\0😀",
        new byte[] {0, -1},
        new BigDecimal(decimal),
        BigInteger.TEN.pow(37).negate(),
        new UUID(-1, 1),
        DayOfWeek.SUNDAY,
        LocalDate.of(1, 1, 1),
        LocalTime.of(23, 59, 59, 999_999_000),
        LocalDateTime.of(9999, 12, 31, 23, 59),
        Instant.parse("1969-12-31T23:59:59.999999Z"),
        offset,
        zoned,
        Duration.ofNanos(-1000),
        new float[] {1.5f, Float.MAX_VALUE},
        Arrays.asList(new Point(1, Optional.of("")), null, new Point(2, Optional.empty())),
        Set.of("a", "b"),
        Map.of(LocalDate.EPOCH, List.of(new BigDecimal("-2.5"))),
        Optional.of(new Point(0, Optional.empty())));
  }

  private static final Everything EMPTY =
      new Everything(
          false,
          (byte) 0,
          (short) 0,
          0,
          0,
          0,
          Double.POSITIVE_INFINITY,
          ' ',
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          List.of(),
          null,
          Map.of(),
          Optional.empty());

  @ParameterizedTest
  @ValueSource(strings = {"process", "grpc-direct"})
  void everyTypeComesBackFromARowFunctionAsItWent(String dispatcher) {
    // The second 02:30 of that night.
    ZonedDateTime zoned = ZonedDateTime.parse("2025-10-26T02:30+01:00[Europe/Paris]");
    OffsetDateTime offset = OffsetDateTime.parse("2025-01-01T00:00:00.000001-03:30");
    List<Everything> sent =
        Stream.of("1.50", "1E+400", "-0.000000000000000000000000000000000000000001")
            .flatMap(decimal -> Stream.of(full(decimal, offset, zoned), EMPTY, EMPTY))
            .toList();
    var echo =
        open(
            python("def f(row): return row").dispatcher(dispatcher),
            Everything.class,
            Everything.class);
    assertThat(echo.callAll(sent)).usingRecursiveComparison().isEqualTo(sent);
  }

  @Test
  void everyTypeComesBackFromAFunctionOnBatches() {
    ZonedDateTime zoned = Instant.EPOCH.atZone(UTC);
    List<Everything> sent =
        List.of(full("-1.5", zoned.toOffsetDateTime(), zoned), EMPTY, EMPTY, EMPTY);
    String source = "def f(batch: pa.RecordBatch): batch.validate(full=True); return batch";
    var echo = open(python(source).batched().workers(1), Everything.class, Everything.class);
    assertThat(echo.callAll(sent)).usingRecursiveComparison().isEqualTo(sent);
    assertThat(failure(() -> echo.call(full("1E-19", null, null))))
        .hasMessageContaining("input.decimal is 1E-19");
  }

  record Order(DayOfWeek orderDay, Point origin, List<Point> stops, BigDecimal price, UUID id) {}

  record Receipt(String seenAs, DayOfWeek nextDay, Point origin, Optional<Integer> discount) {}

  @Test
  void hintsChooseTheClassesAndResultsGoByName() {
    String source =
        """
        Day = enum.Enum("Day", "MONDAY TUESDAY")
        @dataclasses.dataclass
        class Point:
            label: str | None
            x: int
        class Receipt(typing.NamedTuple):
            origin: Point
            next_day: Day
            seen_as: str
        def f(price, id, stops: tuple[Point, ...], order_day: Day, origin: dict) -> Receipt:
            seen = f"{price!r} {type(id).__name__} {order_day} {origin} {type(stops).__name__}"
            return Receipt(stops[0], Day.TUESDAY, seen)
        """;
    Point stop = new Point(7, Optional.of("a"));
    Order order =
        new Order(DayOfWeek.MONDAY, stop, List.of(stop), new BigDecimal("1.50"), UUID.randomUUID());
    var handle = open(source, Order.class, Receipt.class);
    assertThat(handle.call(order))
        .isEqualTo(
            new Receipt(
                "Decimal('1.50') UUID Day.MONDAY {'x': 7, 'label': 'a'} tuple",
                DayOfWeek.TUESDAY,
                stop,
                Optional.empty()));
    assertThat(failure(() -> handle.call(new Order(DayOfWeek.FRIDAY, stop, List.of(), null, null))))
        .hasMessageContaining("'FRIDAY' is not a valid Day");
  }

  @Test
  void genericTypesAndSingleValuesNeedNoRecord() {
    var lengths =
        closing(
            python("def f(words): return words and {word: len(word) for word in words}")
                .open(
                    new GenericType<List<String>>() {},
                    new GenericType<Map<String, Integer>>() {}));
    assertThat(lengths.call(List.of("a", "bb")))
        .containsExactly(Map.entry("a", 1), Map.entry("bb", 2));
    assertThat(lengths.callAll(Collections.singletonList(null))).containsOnlyNulls();
  }

  @Test
  void aPlainTypeGoesWithAGenericOne() {
    var words =
        closing(
            python("def f(text): return text.split()")
                .open(String.class, new GenericType<List<String>>() {}));
    var text =
        closing(
            python("def f(words): return '+'.join(words)")
                .open(new GenericType<List<String>>() {}, String.class));
    assertThat(text.call(words.call("a bb"))).isEqualTo("a+bb");
  }

  record Positive(int value) {
    Positive {
      if (value < 1) {
        throw new IllegalArgumentException("too small");
      }
    }
  }

  @Test
  void aResultThatWouldChangeFailsOnlyItsOwnCall() {
    var handle =
        open(
            python("def f(code: str): return eval(code)").workers(1), String.class, Positive.class);
    Map<String, String> bad =
        Map.of(
            "{'value': 1.5}", "1.5",
            "{'value': 2**31}", "2147483648",
            "{'value': '1'}", "'1'",
            "{'value': True}", "True",
            "{'value': None}", "result.value is null",
            "{'valeu': 1}", "no field value. It has: valeu",
            "(1,)", "a dict",
            "{'value': 0}", "too small");
    handle.callAll(Collections.nCopies(500, "{'value': 1}"));
    var before = handle.callAsync("{'value': 2.0}");
    var failing =
        bad.keySet().stream().map(code -> Map.entry(code, handle.callAsync(code))).toList();
    assertThat(handle.callAsync("{'Value': 3, 'more': 4}").join()).isEqualTo(new Positive(3));
    assertThat(before.join()).isEqualTo(new Positive(2));
    failing.forEach(
        call -> assertThat(failure(call.getValue())).hasMessageContaining(bad.get(call.getKey())));
  }

  record Stamped(List<Instant> times, String text) {}

  @Test
  void anInputThatWouldChangeIsRefusedByItsName() {
    var handle = open("def f(times, text): return 1", Stamped.class, Integer.class);
    Stamped fine = new Stamped(List.of(Instant.EPOCH, Instant.ofEpochSecond(0, 1)), "");
    assertThat(failure(handle.callAsync(fine)))
        .hasMessageContainingAll("input.times[1]", "truncatedTo")
        .returns(Kind.INPUT, failure -> ((UdfException) failure).kind());
    assertThat(failure(() -> handle.call(new Stamped(List.of(Instant.MAX), ""))))
        .hasMessageContaining("9999");
    assertThat(failure(() -> handle.call(new Stamped(List.of(), "\ud800"))))
        .hasMessageContaining("surrogate");
    assertThat(failure(() -> handle.call(null))).hasMessageContaining("input is null");
  }

  @Test
  void whatCannotWorkShowsAtOpen() {
    Map<String, String> refusals =
        Map.of(
            "def f(x: int) -> float: return (", "SyntaxError",
            "def f(x: str) -> float: ...",
                "x is hinted as str, but the caller's type stands for int",
            "def f(x: int) -> str: ...", "its result is hinted as str",
            "def f(x: int, y: int): ...", "no value for y",
            "def f(y: pa.Array, z: pa.Array): ...", "see parameter(name, value)",
            "class f:\n  def __init__(self, k): ...\n  def __call__(self, x): ...",
                "parameter(\"k\", value)",
            "import missing_module", "requirements(file)");
    refusals.forEach(
        (source, words) ->
            assertThat(failure(() -> open(source, Point.class, Double.class)))
                .hasMessageContaining(words));
  }

  record Fare(double fare) {}

  @Test
  void theInputIsNeverDroppedForADefault() {
    assertThat(
            open("def f(name='world', value=3): return name * value", String.class, String.class)
                .call("a"))
        .isEqualTo("aaa");
    for (String parameters : List.of("trip=None", "trip: dict | None = None", "**trip", "trip")) {
      String source = "def f(%s): return trip['fare']".formatted(parameters);
      assertThat(open(source, Fare.class, Double.class).call(new Fare(3))).as(source).isEqualTo(3);
    }
    for (String parameters : List.of("", "tip: float", "tip: float = 0")) {
      assertThat(failure(() -> open("def f(" + parameters + "): ...", Fare.class, Double.class)))
          .hasMessageContaining("It has: fare");
    }
    assertThat(
            failure(
                () ->
                    open(
                        python("def f(fare): ...").parameter("fare", 1), Fare.class, Double.class)))
        .hasMessageContaining("would hide");
  }

  record Sample(DayOfWeek day, float[] features, ZonedDateTime at) {}

  @Test
  void literalsArraysAndOffsetZonesFit() {
    String source =
        """
        import numpy as np
        def f(features: np.ndarray, day: typing.Literal["monday", "friday"], at: datetime):
            assert day == "monday"
            return {"day": "friday", "features": 2 * features, "at": at}
        """;
    ZonedDateTime at = ZonedDateTime.parse("2025-01-01T00:00+02:00[GMT+02:00]");
    assertThat(
            open(source, Sample.class, Sample.class)
                .call(new Sample(DayOfWeek.MONDAY, new float[] {1}, at)))
        .usingRecursiveComparison()
        .isEqualTo(new Sample(DayOfWeek.FRIDAY, new float[] {2}, at.withFixedOffsetZone()));
  }

  record Mixed(
      Optional<Double> number,
      Optional<Instant> at,
      Optional<LocalDate> day,
      Optional<DayOfWeek> week,
      Optional<Float> narrow) {}

  @Test
  void aMisfitIsNamedWithWhatIsWanted() {
    var handle = open("def f(code: str): return eval(f'dict({code})')", String.class, Mixed.class);
    Map.of(
            "number=Decimal(2**53 + 1)", "result.number is Decimal('9007199254740993')",
            "at=datetime(2025, 1, 1)", "a datetime with a zone",
            "day=datetime(2025, 1, 1)", "result.day is datetime.datetime(2025",
            "week='someday'", "one of MONDAY, TUESDAY",
            "narrow=1e300", "32 bits")
        .forEach(
            (code, words) ->
                assertThat(failure(() -> handle.call(code))).hasMessageContaining(words));
  }

  record Tree(List<Tree> children) {}

  record Holder(Object anything) {}

  @Test
  void aTypeWithoutAMappingIsNamed() {
    Map.of(Tree.class, "inside itself", Holder.class, "Holder.anything", List.class, "GenericType")
        .forEach(
            (type, words) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> open("", type, Double.class))
                    .withMessageContaining(words));
  }

  @Test
  void parametersKeepTheirTypesWithoutHints() {
    var handle =
        open(
            python(
                    "def f(x: int, a, b, c, d, e: timedelta): return repr((a, b, c, d, e.total_seconds()))")
                .parameter("a", 1)
                .parameter("b", 0.5)
                .parameter("c", false)
                .parameter("d", "1")
                .parameter("e", Duration.ofMillis(90_500)),
            Integer.class,
            String.class);
    assertThat(handle.call(0)).isEqualTo("(1, 0.5, False, '1', 90.5)");
  }
}
