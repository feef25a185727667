package io.udfdispatch.itests.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.itests.remote.Authority.Identity;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mutual TLS: who gets through, and what the others are told. */
class TlsIT extends OnPlatform {
  private static final Duration EXPIRED = Duration.ofDays(-1);

  private Authority ours;
  private Identity host;

  @BeforeEach
  void issueHostCertificate() throws Exception {
    ours = new Authority("ours");
    host = ours.issue(folder.resolve("host"), "host");
  }

  private Identity workerNamed(String name) throws Exception {
    return ours.issue(folder.resolve("worker"), name);
  }

  private AbstractStringAssert<?> assertRefused(WorkerSpecification.Builder workers) {
    return assertFails(Kind.TRANSPORT, false, () -> run(workers, A, ECHO)).doesNotContain("waited");
  }

  @ParameterizedTest
  @EnumSource
  void workerServesOnlyHostsWithAValidCertificate(Language language) throws Exception {
    Identity rsa = ours.issue(folder.resolve("worker"), "127.0.0.1", "RSA", Duration.ofDays(1));
    String address = serve(language, rsa).address();
    Identity foreign = ours.trustedBy(new Authority("other").issue(folder.resolve("x"), "host"));
    Identity expired = ours.issue(folder.resolve("expired"), "host", "EC", EXPIRED);
    Files.writeString(ServingWorker.tokenFile(folder), "any");

    for (Identity stranger : List.of(foreign, expired)) {
      assertRefused(stranger.asHostOf(address))
          .contains(address, "refused this host's certificate", "remote.certificateFile");
    }
    assertThatThrownBy(() -> run(at(address).property("remote.waitMillis", BRIEFLY), A, ECHO))
        .hasMessageContaining("wants TLS");

    WorkerSession session = open(host.asHostOf(address), A, language.echo());
    assertThat(session.dispatcher().description()).startsWith("mutual TLS to " + address);
    assertThat(drain(session, new Numbers(0, 4, 20_000)))
        .isEqualTo(LongStream.range(0, 80_000).boxed().toList());
  }

  @ParameterizedTest
  @EnumSource
  void workerRefusesACallerWithNoCertificate(Language language) throws Exception {
    String address = serve(language, workerNamed("127.0.0.1")).address();
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    try (InputStream pem = Files.newInputStream(host.trusted())) {
      roots.setCertificateEntry(
          "ours", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);

    try (SSLSocket socket =
        (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", portOf(address))) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setApplicationProtocols(new String[] {"h2"});
      socket.setSSLParameters(parameters);
      socket.setSoTimeout(60_000);
      // A worker that let it in would begin with its HTTP/2 settings.
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    } catch (SSLException | SocketException e) {
      assertThat(e).hasMessageMatching(".*(fatal alert: .*certificate|Broken pipe|reset).*");
    }
  }

  @Test
  void proxyThatHangsUpIsNotTakenForARefusal() throws Exception {
    try (OtherServer proxy = new OtherServer(caller -> {})) {
      var workers = host.asHostOf(proxy.address()).property("remote.waitMillis", BRIEFLY);

      assertFails(Kind.TRANSPORT, true, () -> open(workers, A, ECHO)).doesNotContain("certificate");
    }
  }

  @Test
  void hostRefusesAWorkerThatIsNotTrustedOrHasAnotherName() throws Exception {
    String address = serve(Language.PYTHON, workerNamed("alias.test")).address();
    Identity wary = new Authority("other").trustedBy(ours.issue(folder.resolve("wary"), "host"));
    String byName = "alias.test:" + portOf(address);

    assertRefused(wary.asHostOf(byName)).contains(byName, "is not trusted", "remote.caFile");
    assertRefused(host.asHostOf(address)).contains("for another name", "remote.serverName");
    assertRefused(host.asHostOf("localhost:" + portOf(address))).contains("for another name");

    assertThat(run(host.asHostOf(byName), A, ECHO)).containsExactly(7L);
    assertThat(run(host.asHostOf(address).property("remote.serverName", "alias.test"), A, ECHO))
        .containsExactly(7L);
  }

  @Test
  void hostRefusesAWorkerThatIsOutOfDate() throws Exception {
    Identity expired = ours.issue(folder.resolve("worker"), "127.0.0.1", "EC", EXPIRED);

    assertRefused(host.asHostOf(serve(Language.PYTHON, expired).address()))
        .contains("its certificate is out of date");
  }

  @Test
  void unixSocketCarriesTlsUnderTheNameLocalhost() throws Exception {
    String[] flags = workerNamed("localhost").asWorker().toArray(String[]::new);
    String address = serve(Language.PYTHON, "unix:" + folder.resolve("s"), flags).address();
    var workers = host.asHostOf(address);

    assertFails(Kind.WORKER, false, () -> run(workers, A, ECHO)).contains("wants a token");
    workers.property("remote.tokenFile", ServingWorker.tokenFile(folder).toString());
    assertThat(run(workers, A, ECHO)).containsExactly(7L);
  }

  @Test
  void hostNeverFallsBackToPlaintext() throws Exception {
    var workers = host.asHostOf(serve().address());

    assertThatThrownBy(() -> run(workers, A, ECHO)).hasMessageContaining("does not speak TLS");
  }

  @ParameterizedTest
  @EnumSource
  void bothSidesTakeUpRenewedFilesWithoutARestart(Language language) throws Exception {
    ServingWorker worker = serve(language, workerNamed("127.0.0.1"));
    WorkerSpecification.Builder workers = host.asHostOf(worker.address());
    Authority next = new Authority("next");
    next.issue(folder.resolve("worker"), "127.0.0.1");
    // A new specification each time, since a connection that has been made is kept.
    eventually(
        () -> {
          workers.property("test.attempt", "" + System.nanoTime());
          assertRefused(workers).contains("is not trusted");
        });

    next.issue(folder.resolve("host"), "host");

    assertThat(run(workers, A, language.echo())).containsExactly(7L);
  }

  @Test
  void halfARenewalLeavesTheEarlierFilesInUse() throws Exception {
    Identity identity = workerNamed("127.0.0.1");
    ServingWorker worker = serve(Language.PYTHON, identity);
    WorkerSpecification.Builder workers = host.asHostOf(worker.address());
    assertThat(run(workers, A, ECHO)).containsExactly(7L);
    worker.restart();
    // The two keys change places, so neither is that of its certificate.
    String hostKey = Files.readString(host.key());
    Files.writeString(host.key(), Files.readString(identity.key()));
    Files.writeString(identity.key(), hostKey);

    assertThat(run(workers, A, ECHO)).containsExactly(7L);
    assertFails(
            Kind.INVALID_SPECIFICATION,
            false,
            () -> run(workers.property("test.fresh", "true"), A, ECHO))
        .contains("remote.keyFile names a key that is not that of");
  }

  @ParameterizedTest
  @EnumSource
  void workerDoesNotStartWithWrongFiles(Language language) throws Exception {
    Identity good = workerNamed("127.0.0.1");

    assertThatThrownBy(
            () -> serve(language, new Identity(good.certificate(), host.key(), good.trusted())))
        .hasMessageContainingAll("exited with 2", "--key is not the key of --certificate");
    assertThatThrownBy(
            () -> serve(language, new Identity(good.certificate(), good.key(), good.key())))
        .hasMessageContainingAll("exited with 2", "--client-ca must name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"certificateFile", "keyFile", "caFile", "tokenFile"})
  void wrongFileIsNamedByItsPropertyAndNeverShown(String name) throws Exception {
    String secret = "-----BEGIN PRIVATE KEY-----\nhunter2 hunter2\n-----END PRIVATE KEY-----";
    Path garbage = Files.writeString(folder.resolve("garbage"), secret);

    for (String value : List.of(secret, garbage.toString())) {
      var workers = host.asHostOf("unix:" + folder.resolve("s")).property("remote." + name, value);
      UdfException failure = catchThrowableOfType(UdfException.class, () -> open(workers, A, ECHO));

      assertThat(failure.kind()).isEqualTo(Kind.INVALID_SPECIFICATION);
      assertThat(failure.summary()).startsWith("The property remote." + name);
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      assertThat(trace.toString()).doesNotContain("hunter2");
    }
  }
}
