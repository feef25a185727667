package io.udfdispatch.conformance.stdio;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The text of the first frame in each direction. */
final class Hellos {
  private static final String VERSION = "version=1\n";

  private Hellos() {}

  static Frame write(HelloVariant variant, OfferedMemory memory) throws IOException {
    String text =
        switch (variant) {
          case PLAIN -> VERSION;
          // As text, it begins like the version that exists.
          case HIGHER_VERSION -> "version=1000\n";
          case UNKNOWN_KEYS ->
              "check.version=7\n" + VERSION + "check.empty=\ncheck.text=naïve a=b\n";
          case MEMORY, WRONG_KEY, WRONG_SIZE, MISSING_FILE -> VERSION + memory.offer(variant);
        };
    return new Frame(Kind.HELLO, 0, ByteString.copyFromUtf8(text));
  }

  static Map<String, String> read(Frame first) throws FrameException {
    FrameException.unless(first.kind() == Kind.HELLO, "HELLO as the first frame", first);
    String expected = "a HELLO of key=value lines in UTF-8, each ended by a line feed";
    String found = "HELLO with " + FrameInput.quote(first.body());
    String text = first.body().toStringUtf8();
    FrameException.unless(first.body().isValidUtf8() && text.endsWith("\n"), expected, found);
    Map<String, String> values = new LinkedHashMap<>();
    for (String line : text.substring(0, text.length() - 1).split("\n", -1)) {
      int sign = line.indexOf('=');
      FrameException.unless(sign >= 0, expected, found);
      values.put(line.substring(0, sign), line.substring(sign + 1));
    }
    return values;
  }
}
