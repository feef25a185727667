package io.udfdispatch.shuffle.service.net;

import static io.udfdispatch.shuffle.service.net.Layout.Field.BYTES;
import static io.udfdispatch.shuffle.service.net.Layout.Field.INT;
import static io.udfdispatch.shuffle.service.net.Layout.Field.INTS_BY_INT;
import static io.udfdispatch.shuffle.service.net.Layout.Field.LONG;
import static io.udfdispatch.shuffle.service.net.Layout.Field.REDUCERS_BY_MAP;
import static io.udfdispatch.shuffle.service.net.Layout.Field.STRINGS;

import java.nio.ByteBuffer;
import java.util.Map;

/** The messages that frames carry to a shuffle service. Each begins with its type. */
public final class Bodies {
  /** Our own request, with an application's id: Spark's protocol cannot say that one has ended. */
  public static final int REMOVE_APPLICATION = 0x70;

  static final String SECRET_NEEDED = "This shuffle service requires Spark's authentication.";

  private static final int PUSH = 12;
  private static final int SASL = 0xEA;
  private static final int AES = 0xFB;
  private static final Map<Integer, Layout> REQUESTS =
      Map.of(
          0,
          new Layout("OpenBlocks", BYTES, BYTES, STRINGS),
          2,
          new Layout("RegisterExecutor", BYTES, BYTES, STRINGS, INT, BYTES),
          7,
          new Layout("RemoveBlocks", BYTES, BYTES, STRINGS),
          9,
          new Layout("FetchShuffleBlocks", BYTES, BYTES, INT, REDUCERS_BY_MAP),
          10,
          new Layout("GetLocalDirsForExecutors", BYTES, STRINGS),
          13,
          new Layout("FinalizeShuffleMerge", BYTES, INT, INT, INT),
          15,
          new Layout("FetchShuffleBlockChunks", BYTES, BYTES, INT, INT, INTS_BY_INT),
          16,
          new Layout("DiagnoseCorruption", BYTES, BYTES, INT, LONG, INT, LONG, BYTES),
          19,
          new Layout("RemoveShuffleMerge", BYTES, INT, INT, INT),
          REMOVE_APPLICATION,
          new Layout("RemoveApplication", BYTES));
  private static final Layout PUSH_HEADER =
      new Layout("PushBlockStream", BYTES, INT, INT, INT, INT, INT, INT);
  private static final Layout SASL_STEP = new Layout("SASL", BYTES, BYTES);

  private Bodies() {}

  static void checkRequest(ByteBuffer body) {
    int type = type(body);
    if (type == SASL || type == AES) {
      throw new Refusal("This shuffle service expects no authentication here: it has no secret.");
    }
    Layout layout = REQUESTS.get(type);
    if (layout == null) {
      throw new Refusal("A shuffle service takes no request of type " + type + ".");
    }
    layout.check(body);
  }

  static void checkPush(ByteBuffer header) {
    int type = type(header);
    if (type != PUSH) {
      throw new Refusal("A shuffle service takes no upload of type " + type + ".");
    }
    PUSH_HEADER.check(header);
  }

  /** A client that is refused AES tries SASL next, unless its settings forbid that. */
  static void checkAuthentication(ByteBuffer body) {
    int type = type(body);
    if (type != SASL) {
      throw new Refusal(SECRET_NEEDED + (type == AES ? " It speaks SASL, and not AES." : ""));
    }
    SASL_STEP.check(body);
  }

  private static int type(ByteBuffer body) {
    if (!body.hasRemaining()) {
      throw new Refusal("The message is empty.");
    }
    return Byte.toUnsignedInt(body.get());
  }
}
