package io.udfdispatch.itests.karaf;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.TestJar;
import io.udfdispatch.itests.karaf.caller.Caller;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Base64;

/** The tests' end of {@link Caller}. */
final class Application {
  static final String BUNDLE = "io.udfdispatch.itests.caller";

  private final Shell shell;
  private long next;

  Application(Shell shell, Path folder) throws IOException {
    this.shell = shell;
    Path jar =
        TestJar.bundle(BUNDLE)
            .header("Bundle-Activator", Caller.class.getName())
            .header(
                "Import-Package",
                "io.udfdispatch.api,io.udfdispatch.spi,io.udfdispatch.example.tips,"
                    + "org.osgi.framework,org.osgi.service.metatype")
            .header("DynamicImport-Package", "io.udfdispatch.example.scoring")
            .classes(Caller.class)
            .write(folder.resolve("caller.jar"));
    shell.run("bundle:install --start " + jar.toUri());
  }

  /** Opens a session that has answered once, and returns what serves it. */
  String open(String scope, String specification) {
    String dispatcher =
        shell.run("caller:open %s %s '%s'".formatted(scope, specification, text(Numbers.schema())));
    assertAnswers(scope);
    return dispatcher;
  }

  void assertAnswers(String scope) {
    InputBatch batch = Numbers.batch(next, 3);
    ByteBuffer message = ByteBuffer.allocate(batch.size());
    batch.writeTo(message);
    String answer = shell.run("caller:exchange %s '%s'".formatted(scope, text(message.array())));
    assertThat(Numbers.read(ByteBuffer.wrap(Base64.getDecoder().decode(answer))))
        .isEqualTo(LongBuffer.wrap(new long[] {next++, next++, next++}));
  }

  /** Returns the kind of the session's failure, or FINISHED. */
  String finish(String scope) {
    return shell.run("caller:finish " + scope);
  }

  private static String text(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
