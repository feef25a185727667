package io.udfdispatch.itests.remote;

import io.udfdispatch.api.UdfException.Kind;
import java.io.IOException;
import java.nio.file.Files;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller is told when an address leads to a server that is not one of our workers. */
class OtherServersIT extends OnPlatform {
  @BeforeEach
  void writeToken() throws IOException {
    Files.writeString(ServingWorker.tokenFile(folder), "hunter2");
  }

  @Test
  void webServerDoesNotSpeakGrpc() throws Exception {
    try (OtherServer server = new OtherServer(OtherServer::badRequest)) {
      assertFails(Kind.TRANSPORT, false, () -> run(at(server.address()), A, ECHO))
          .contains("At " + server.address() + ", it does not speak gRPC in plaintext");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void webServerWithTlsDoesNotSpeakGrpc(boolean namesItsProtocol) throws Exception {
    Authority ours = new Authority("ours");
    Authority.Identity host = ours.issue(folder.resolve("host"), "host");
    OtherServer.Script script =
        caller -> {
          if (namesItsProtocol && caller instanceof SSLSocket secure) {
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"http/1.1"});
            secure.setSSLParameters(parameters);
          }
          OtherServer.badRequest(caller);
        };

    try (OtherServer server = new OtherServer(ours.serverSockets("127.0.0.1"), script)) {
      assertFails(Kind.TRANSPORT, false, () -> run(host.asHostOf(server.address()), A, ECHO))
          .contains("At " + server.address() + ", it does not speak gRPC");
    }
  }

  @Test
  void http2ServerWithoutTheServiceIsNoWorker() throws Exception {
    try (OtherServer server = new OtherServer(OtherServer.headers(":status", "404"))) {
      assertFails(Kind.PROTOCOL, false, () -> run(at(server.address()), A, ECHO))
          .contains(server.address(), "is no UDF worker");
    }
  }

  @Test
  void serverThatDislikesOurPingsNamesTheProperty() throws Exception {
    try (OtherServer server = new OtherServer(OtherServer.tooManyPings())) {
      assertFails(Kind.TRANSPORT, false, () -> run(at(server.address()), A, ECHO))
          .contains(server.address(), "permits no ping every 30 s", "remote.keepAliveMillis");
    }
  }

  @ParameterizedTest
  @CsvSource({"16, refused this host's token", "7, does not permit this host"})
  void refusalThatQuotesTheTokenIsNotRepeated(String status, String words) throws Exception {
    OtherServer.Script script =
        OtherServer.headers(
            ":status", "200",
            "content-type", "application/grpc",
            "grpc-status", status,
            "grpc-message", "No entry for hunter2");

    try (OtherServer server = new OtherServer(script)) {
      assertFails(Kind.WORKER, false, () -> run(at(server.address()), A, ECHO))
          .doesNotContain("hunter2")
          .contains(server.address(), words);
    }
  }
}
