package io.udfdispatch.itests.shuffle;

import io.udfdispatch.embedded.Platform;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.service.ShuffleService;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.sasl.SaslServerBootstrap;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.shuffle.RemoteBlockPushResolver;
import org.apache.spark.network.util.TransportConf;

/** A running shuffle service on loopback. */
interface Service extends AutoCloseable {
  int port();

  default Merger merger() {
    return new Merger("127.0.0.1", port());
  }

  @Override
  void close();

  /** The bundle in Felix, with its own copy of Spark's library. */
  record Ours(Platform platform) implements Service {
    static Platform.Builder builder(Path root) {
      return Platform.builder()
          .install(jarOf(ShuffleService.class))
          .share(ShuffleService.class)
          .set("shufflePort", 0)
          .set("shuffleDirectories", root.toString());
    }

    static Path jarOf(Class<?> type) {
      return Path.of(
          URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    ShuffleService api() {
      return platform.service(ShuffleService.class);
    }

    @Override
    public int port() {
      return api().address().orElseThrow().getPort();
    }

    @Override
    public void close() {
      platform.close();
    }
  }

  /** Spark's classes, put together as on YARN. */
  record Sparks(ExternalBlockHandler handler, TransportServer server) implements Service {
    /** The secret may be null. */
    static Sparks start(String secret) throws IOException {
      TransportConf conf = SparkClient.conf(Map.of());
      ExternalBlockHandler handler =
          new ExternalBlockHandler(conf, null, new RemoteBlockPushResolver(conf, null));
      return new Sparks(
          handler,
          new TransportContext(conf, handler)
              .createServer(
                  "127.0.0.1",
                  0,
                  secret == null
                      ? List.of()
                      : List.of(new SaslServerBootstrap(conf, new SparkClient.Secret(secret)))));
    }

    @Override
    public int port() {
      return server.getPort();
    }

    @Override
    public void close() {
      server.close();
      handler.close();
    }
  }
}
