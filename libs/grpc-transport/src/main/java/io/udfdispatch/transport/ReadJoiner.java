package io.udfdispatch.transport;

import static io.netty.handler.codec.ByteToMessageDecoder.COMPOSITE_CUMULATOR;
import static io.netty.handler.codec.ByteToMessageDecoder.MERGE_CUMULATOR;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.ByteToMessageDecoder;

/**
 * Joins a read to the unfinished frame before it.
 *
 * <p>gRPC keeps slices of what was read, so Netty's merging would copy every read that ends inside
 * a frame. Reads are linked instead, but for short ones: a peer that trickles a frame would have a
 * buffer kept for each of its bytes.
 */
final class ReadJoiner implements ByteToMessageDecoder.Cumulator {
  private static final int SHORTEST_LINKED = 4 << 10;

  @Override
  public ByteBuf cumulate(ByteBufAllocator allocator, ByteBuf earlier, ByteBuf read) {
    boolean isShort = read.readableBytes() < SHORTEST_LINKED;
    return (isShort ? MERGE_CUMULATOR : COMPOSITE_CUMULATOR).cumulate(allocator, earlier, read);
  }
}
