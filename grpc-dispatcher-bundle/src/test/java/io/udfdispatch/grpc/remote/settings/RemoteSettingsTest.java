package io.udfdispatch.grpc.remote.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteSettingsTest {
  private static WorkerSpecification.Builder valid() {
    return WorkerSpecification.builder()
        .supportsReuse(true)
        .property("worker", "remote")
        .property("remote.addresses", "localhost:1")
        .property("remote.tokenFile", "token");
  }

  private static String refusal(WorkerSpecification.Builder specification) {
    WorkerSpecification built = specification.build();
    UdfException failure =
        catchThrowableOfType(UdfException.class, () -> new RemoteSettings(built));
    assertThat(failure.kind()).isEqualTo(Kind.INVALID_SPECIFICATION);
    return failure.summary();
  }

  @Test
  void addressesAreReadInOrder() {
    var specification = valid().property("remote.addresses", "localhost:1, [::1]:2 ");

    assertThat(new RemoteSettings(specification.build()).addresses())
        .containsExactly(new Address.Host("localhost", 1), new Address.Host("::1", 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          addresses       | ''                    | remote.addresses holds "", which is no address
          addresses       | localhost             | which is no address
          addresses       | localhost:0           | which is no address
          addresses       | localhost:65536       | which is no address
          addresses       | :80                   | which is no address
          addresses       | ::1                   | which is no address
          addresses       | [::1%absent]:1        | which is no address
          addresses       | a b:1                 | which is no address
          addresses       | me@localhost:1        | which is no address
          addresses       | https://localhost:1   | which is no address
          addresses       | unix:relative         | which is no address
          addresses       | localhost:1,          | which is no address
          addresses       | localhost:1,unix:/s   | mixes Unix sockets with TCP
          addresses       | 192.0.2.1:1           | 192.0.2.1 is not a loopback address
          addresses       | [::1]:1,[2001:db8::1]:1 | Plaintext never leaves this machine
          keyFile         | key                   | remote.certificateFile is missing
          serverName      | worker                | remote.serverName is for TLS
          shared          | yes                   | remote.shared must be true or false
          waitMillis      | 0                     | remote.waitMillis must be at least 1
          waitMillis      | 5s                    | remote.waitMillis must be a whole number
          keepAliveMillis | 9999                  | remote.keepAliveMillis must be at least 10000
          """)
  void badPropertyIsRefusedByName(String name, String value, String words) {
    assertThat(refusal(valid().property("remote." + name, value))).contains(words);
  }

  @Test
  void unknownPropertyIsRefusedWithoutItsValue() {
    assertThat(refusal(valid().property("remote.token", "hunter2")))
        .contains("Unknown property \"remote.token\"", "remote.tokenFile")
        .doesNotContain("hunter2");
  }

  @Test
  void plaintextNeedsATokenEvenOnAUnixSocket() {
    var bare = WorkerSpecification.builder().supportsReuse(true).property("worker", "remote");

    assertThat(refusal(bare)).contains("remote.addresses is missing");
    assertThat(refusal(bare.property("remote.addresses", "unix:/s")))
        .contains("remote.tokenFile is missing");
  }

  @Test
  void whatOnlyALocalWorkerCanDoIsRefused() {
    assertThat(refusal(valid().supportsReuse(false))).contains("must set supportsReuse");
    assertThat(refusal(valid().runner(Command.of("true")))).contains("starts no process");
    assertThat(refusal(valid().installation(Command.of("true")))).contains("starts no process");
  }
}
