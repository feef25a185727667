package io.udfdispatch.shuffle.service.net;

import static io.udfdispatch.shuffle.service.net.Layout.Field.BYTES;
import static io.udfdispatch.shuffle.service.net.Layout.Field.INT;
import static io.udfdispatch.shuffle.service.net.Layout.Field.LONG;

import io.udfdispatch.support.Words;
import java.nio.ByteBuffer;
import java.util.Map;

/** One whole frame from a client: its length as an i64, its type, and that type's fields. */
final class Frame {
  static final int HEADER_BYTES = Long.BYTES + 1;

  /** What a refusal answers when there is no request's id. */
  static final long NO_REQUEST = -1;

  private static final long MOST_PUSH_BYTES = 64 << 20;
  private static final int RPC = 3;
  private static final int ONE_WAY = 9;
  private static final int UPLOAD = 10;
  private static final int MERGED_META = 11;
  private static final Map<Integer, Layout> LAYOUTS =
      Map.ofEntries(
          Map.entry(0, new Layout("ChunkFetchRequest", LONG, INT)),
          Map.entry(RPC, new Layout("RpcRequest", LONG, BYTES)),
          Map.entry(6, new Layout("StreamRequest", BYTES)),
          Map.entry(ONE_WAY, new Layout("OneWayMessage", BYTES)),
          Map.entry(UPLOAD, new Layout("UploadStream", LONG, BYTES, LONG)),
          Map.entry(MERGED_META, new Layout("MergedBlockMetaRequest", LONG, BYTES, INT, INT, INT)));

  private final int type;
  private final ByteBuffer fields;

  Frame(ByteBuffer bytes) {
    type = Byte.toUnsignedInt(bytes.get(Long.BYTES));
    fields = bytes.slice(HEADER_BYTES, bytes.limit() - HEADER_BYTES);
  }

  /** Whether it can be refused alone, with the connection left open. */
  boolean isRpc() {
    return type == RPC && fields.limit() >= Long.BYTES;
  }

  long requestId() {
    boolean numbered = type == RPC || type == UPLOAD || type == MERGED_META;
    return numbered && fields.limit() >= Long.BYTES ? fields.getLong(0) : NO_REQUEST;
  }

  /**
   * Returns how many bytes of a pushed block follow the frame.
   *
   * @param authenticated whether the client has authenticated, or need not
   * @throws Refusal if Spark's library must not see it
   */
  long check(boolean authenticated) {
    Layout layout = LAYOUTS.get(type);
    if (layout == null) {
      throw new Refusal("A shuffle service takes no frame of type " + type + ".");
    }
    layout.check(fields);
    if (!authenticated) {
      // Spark itself would let fetches past its authentication.
      if (type != RPC) {
        throw new Refusal(Bodies.SECRET_NEEDED);
      }
      Bodies.checkAuthentication(bytesAt(Long.BYTES));
    } else if (type == RPC || type == ONE_WAY) {
      Bodies.checkRequest(bytesAt(type == RPC ? Long.BYTES : 0));
    } else if (type == UPLOAD) {
      Bodies.checkPush(bytesAt(Long.BYTES));
      return pushedBytes();
    }
    return 0;
  }

  private long pushedBytes() {
    long bytes = fields.getLong(fields.limit() - Long.BYTES);
    if (bytes < 0 || bytes > MOST_PUSH_BYTES) {
      throw new Refusal(
          "The pushed block claims to be %s bytes long, and the limit is %s."
              .formatted(bytes, Words.bytes(MOST_PUSH_BYTES)));
    }
    return bytes;
  }

  private ByteBuffer bytesAt(int offset) {
    return fields.slice(offset + Integer.BYTES, fields.getInt(offset));
  }
}
