package io.udfdispatch.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebServerTest {
  private static final InetAddress LOOPBACK = Addresses.literal("127.0.0.1").orElseThrow();

  private final Threads threads = new Threads("test");
  private final ManualTimer timer = new ManualTimer();
  private final WebServer server = new WebServer(threads, timer);
  private final List<Socket> sockets = new ArrayList<>();
  private Optional<Path> tokenFile = Optional.empty();
  private final AccessTokens tokens = new AccessTokens(() -> tokenFile);
  private final Router router =
      new Router(
          new HostNames(List.of("Status.Example.com", "2001:db8::1")),
          tokens,
          Map.of(
              "/health",
              Route.open(() -> Response.text(200, "ok")),
              "/private",
              Route.withToken(() -> Response.text(200, "the output")),
              "/broken",
              Route.open(
                  () -> {
                    throw new IllegalStateException("a secret");
                  })));
  private InetSocketAddress address;

  @BeforeEach
  void start() throws IOException {
    address = free();
    server.serve(address, router);
  }

  @AfterEach
  void freesItsPortAndThreads() throws IOException {
    server.close();
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
    new ServerSocket(address.getPort(), 1, LOOPBACK).close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private static InetSocketAddress free() throws IOException {
    return new InetSocketAddress(LOOPBACK, Ports.claim());
  }

  private Socket send(String text) throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    sockets.add(socket);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  private static String read(Socket socket) throws IOException {
    try {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (SocketException reset) {
      return "";
    }
  }

  private String ask(String request, String host) throws IOException {
    return read(send(request + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n"));
  }

  @Test
  void aProtectedPathNeedsTheTokenInTheQueryOrInAHeader() throws IOException {
    String token = tokens.query().replace("token=", "");
    String another = new AccessTokens(Optional::empty).query();
    for (String query : List.of("", "?", "?token=", "?" + another, "?x" + tokens.query())) {
      assertThat(ask("GET /private" + query, "localhost"))
          .startsWith("HTTP/1.1 401")
          .contains("udf:page")
          .doesNotContain("the output", token);
    }
    assertThat(ask("GET /private?a=b&token=" + token, "localhost")).endsWith("the output\n");
    assertThat(ask("GET /private", "localhost\r\nAuthorization: bearer " + token))
        .endsWith("the output\n");
  }

  @Test
  void theTokenOfAFileOpensItTooUnlessItIsWeakOrMissing(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "0123456789abcde+\n");
    tokenFile = Optional.of(file);
    assertThat(ask("GET /private?token=0123456789abcde+", "localhost")).endsWith("the output\n");
    Files.writeString(file, "short");
    assertThat(ask("GET /private?token=short", "localhost")).startsWith("HTTP/1.1 401");
    assertThat(tokens.problem().orElseThrow()).contains("16 characters");
    Files.delete(file);
    assertThat(ask("GET /private?token=", "localhost")).startsWith("HTTP/1.1 401");
    assertThat(ask("GET /private?" + tokens.query(), "localhost")).endsWith("the output\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost",
        "LOCALHOST.:1",
        "127.0.0.1:80",
        "[::1]:9",
        "status.example.com:443",
        "[2001:db8:0::1]"
      })
  void answersToItsOwnNames(String host) throws IOException {
    assertThat(ask("GET /health", host))
        .startsWith("HTTP/1.1 200")
        .contains("default-src 'none'")
        .endsWith("\r\n\r\nok\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "192.0.2.1",
        "localhost:1@other.example",
        "",
        "localhost\r\nHost: other.example"
      })
  void answersToNoOtherOnAnyPath(String host) throws IOException {
    assertThat(ask("GET /health", host)).startsWith("HTTP/1.1 403").contains("consoleHostNames");
    assertThat(ask("GET /nothing", host)).startsWith("HTTP/1.1 403");
  }

  @Test
  void refusesWhatIsNoPlainRead() throws IOException {
    assertThat(read(send("GET /health HTTP/1.0\r\n\r\n"))).startsWith("HTTP/1.1 403");
    assertThat(ask("GET http://other.example/health", "localhost")).startsWith("HTTP/1.1 403");
    assertThat(ask("POST /health", "localhost"))
        .startsWith("HTTP/1.1 405")
        .contains("Allow: GET, HEAD");
    assertThat(ask("GET /health/../health", "localhost")).startsWith("HTTP/1.1 404");
    assertThat(ask("GET /broken", "localhost"))
        .startsWith("HTTP/1.1 500")
        .doesNotContain("a secret");
    assertThat(ask("HEAD /health?x", "localhost"))
        .startsWith("HTTP/1.1 200")
        .containsIgnoringCase("Content-Length: 3")
        .endsWith("\r\n\r\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /hea",
        "GET /health HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
      })
  void clientsThatStallAreCutOffAndTheNextIsServed(String half) throws IOException {
    for (int index = 0; index < Exchanges.THREADS; index++) {
      send(half);
    }
    awaitAllBusy();
    Socket check = send("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
    timer.advance(Exchanges.LIMIT);
    assertThat(read(check)).endsWith("ok\n");
    for (Socket stalled : sockets) {
      read(stalled);
    }
  }

  @Test
  void turnsAwayWhatItsQueueCannotHoldAndRecovers() throws IOException {
    for (int index = 0; index < Exchanges.THREADS + Exchanges.QUEUE + 1; index++) {
      send("GET /hea");
    }
    awaitAllBusy();
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> sockets.stream().anyMatch(WebServerTest::isClosed));
    assertThat(Census.threads()).filteredOn("udf-test-http"::equals).hasSize(Exchanges.THREADS);
    await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              timer.advance(Exchanges.LIMIT);
              return sockets.stream().allMatch(WebServerTest::isClosed);
            });
    assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
  }

  private static boolean isClosed(Socket socket) {
    try {
      socket.setSoTimeout(1);
      return socket.getInputStream().read() < 0;
    } catch (IOException e) {
      return e instanceof SocketException;
    }
  }

  private void awaitAllBusy() {
    await().atMost(Duration.ofSeconds(60)).until(() -> timer.pending().size() == Exchanges.THREADS);
  }

  @Test
  void staysWhereItIsIfTheNewPortIsTaken() throws IOException {
    InetSocketAddress wanted = free();
    try (ServerSocket taken = new ServerSocket(wanted.getPort(), 1, LOOPBACK)) {
      server.serve(wanted, router);
      assertThat(server.problem().orElseThrow().address().getPort())
          .isEqualTo(taken.getLocalPort());
      assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
    }
    server.retry();
    assertThat(server.address()).contains(address);
    server.serve(wanted, router);
    assertThat(server.problem()).isEmpty();
    assertThat(server.probe(address)).as("the old port").isEmpty();
    address = wanted;
    assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
  }

  @Test
  void takesItsPortAsSoonAsItIsFreeIfItHadNone() throws IOException {
    server.serve(new InetSocketAddress(LOOPBACK, 0), router);
    try (ServerSocket taken = new ServerSocket(address.getPort(), 1, LOOPBACK)) {
      server.serve(address, router);
      assertThat(server.address()).as("beside " + taken).isEmpty();
    }
    server.retry();
    assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
  }

  @Test
  @Tag("linux")
  void movesToAnotherAddressOnTheSamePortOrComesBack() throws IOException {
    InetSocketAddress second =
        new InetSocketAddress(Addresses.literal("127.0.0.2").orElseThrow(), address.getPort());
    try (ServerSocket taken = new ServerSocket(second.getPort(), 1, second.getAddress())) {
      server.serve(second, router);
      assertThat(server.problem()).as("beside " + taken).isPresent();
      assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
    }
    server.serve(second, router);
    address = second;
    assertThat(ask("GET /health", "localhost")).endsWith("ok\n");
  }
}
