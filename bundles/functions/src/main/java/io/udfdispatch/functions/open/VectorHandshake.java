package io.udfdispatch.functions.open;

import io.udfdispatch.api.Udf;
import io.udfdispatch.functions.calls.Terms.Batching;
import io.udfdispatch.functions.codec.VectorCodec;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Apart from {@link Handshake}, so that no other class here needs Arrow Java to be installed. */
final class VectorHandshake {
  private VectorHandshake() {}

  static Function<Handshake, Handshake.Agreement> of(Schema input, BufferAllocator allocator) {
    return handshake -> {
      Udf given = handshake.function();
      VectorCodec codec = new VectorCodec(given.name(), input, given.outputSchema(), allocator);
      Udf function = handshake.onTables(codec.inputSchema(), Optional.empty());
      return new Handshake.Agreement(function, codec, Batching.NONE);
    };
  }
}
