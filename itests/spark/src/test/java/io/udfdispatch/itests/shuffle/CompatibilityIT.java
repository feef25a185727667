package io.udfdispatch.itests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.shuffle.MergeException.Kind;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of our ends against Spark's other end. */
class CompatibilityIT extends ShuffleCase {
  /** As long as those that Spark makes, which is over one line of Base64. */
  private static final String SECRET = "0123456789abcdef".repeat(4);

  @Test
  void ourCoordinatorFinalizesOnSparksService() throws Exception {
    Service service = sparks();
    List<MergeStatus> pushed = executor(service).pushSample();

    assertThat(finalizeOn(service, MERGE, PATIENT)).isEqualTo(pushed);
    assertThat(finalizeOn(service, ShuffleMerge.of(APP, 7), PATIENT)).isEmpty();
    assertThat(failureOn(service, MERGE, PATIENT))
        .hasMessageContaining("it has finalized this merge before")
        .returns(Kind.REFUSED, failure -> failure.kind());
    assertThat(failureOn(service, ShuffleMerge.of("other", 0), PATIENT))
        .hasMessage(
            "The service refused: application other is not registered or NM was restarted.");
  }

  @Test
  void sparksClientPushesFinalizesAndFetchesOnOurService() throws Exception {
    SparkClient spark = executor(ours());
    List<MergeStatus> pushed = spark.pushSample();
    spark.push(0, 0, 0, 0, "a duplicate");

    assertThat(spark.finalizeMerge(0, 0)).isEqualTo(pushed);
    assertThat(spark.finalizeMerge(7, 0)).isEmpty();
    assertThatThrownBy(() -> spark.push(0, 0, 3, 0, "late")).hasMessageContaining("is finalized");
    assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo("abcde");
  }

  @Test
  void sparksClientFetchesUnmergedBlocksAndIsToldOfWhatIsMissing() throws Exception {
    Service service = ours();
    SparkClient spark = opened(new SparkClient(service, APP));
    Path blocks = Files.createDirectory(spark.register(root).resolve("00"));
    Files.writeString(blocks.resolve("shuffle_0_0_0.data"), "onetwo");
    Files.write(
        blocks.resolve("shuffle_0_0_0.index"),
        ByteBuffer.allocate(24).putLong(0).putLong(3).putLong(6).array());

    assertThat(spark.fetch("1", "shuffle_0_0_1")).isEqualTo("two");
    assertThatThrownBy(() -> spark.fetch("1", "shuffle_0_9_1"))
        .hasMessageContaining("shuffle_0_9_0.index");
    assertThatThrownBy(() -> spark.fetchMerged(0, 0, 0)).hasMessageContaining("not found");
    assertThatThrownBy(() -> opened(new SparkClient(service, "other")).push(0, 0, 0, 0, "x"))
        .hasMessageContaining("other is not known here");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ourCoordinatorAuthenticatesOnBothServices(boolean onOurs) throws Exception {
    Service service = onOurs ? oursWithSecret(SECRET) : opened(Service.Sparks.start(SECRET));
    SparkClient spark = opened(new SparkClient(service, APP, -1, SECRET, Map.of()));
    spark.register(root);
    List<MergeStatus> pushed = spark.pushSample();

    assertThat(failureOn(service, MERGE, PATIENT).kind()).isEqualTo(Kind.AUTHENTICATION);
    assertThat(failureOn(service, MERGE, patient().secret("wrong").build()).kind())
        .isEqualTo(Kind.AUTHENTICATION);
    assertThat(finalizeOn(service, MERGE, patient().secret(SECRET).build())).isEqualTo(pushed);
  }

  @Test
  void aSecretForAServiceThatHasNoneIsExplained() {
    MergeOptions options = patient().secret(SECRET).build();

    assertThat(failureOn(ours(), MERGE, options)).hasMessageContaining("it has no secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"spark.authenticate.enableSaslEncryption", "spark.network.crypto.enabled"})
  void sparksClientIsServedWhenItAsksForEncryption(String setting) throws Exception {
    Service service = oursWithSecret(SECRET);
    SparkClient spark = opened(new SparkClient(service, APP, -1, SECRET, Map.of(setting, "true")));
    spark.register(root);

    assertThat(spark.pushSample()).isEqualTo(spark.finalizeMerge(0, 0));
    assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo("abcde");
  }
}
