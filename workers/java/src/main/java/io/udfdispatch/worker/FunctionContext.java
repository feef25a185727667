package io.udfdispatch.worker;

import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.osgi.annotation.versioning.ProviderType;

/**
 * What a function may know of its session. The worker implements it. Only {@link #isCancelled} and
 * {@link #count} may be called from threads other than the function's. No method blocks, and none
 * may be called once the session has ended.
 */
@ProviderType
public interface FunctionContext {
  /**
   * Memory for this call of {@code apply}. The worker frees whatever is left of it once the call
   * has returned and its result is sent, so no vector may be kept for a later call.
   */
  BufferAllocator allocator();

  /** The session's time zone; UTC if the engine named none. */
  ZoneId timeZone();

  /** The engine's settings for this session. */
  Map<String, String> conf();

  /** What the engine says of the task, such as its partition. */
  Map<String, String> taskContext();

  /** The engine's opaque parameters, read-only. Named arguments go to the constructor instead. */
  Optional<ByteBuffer> parameters();

  /** The input schema that the engine declared. It has no dictionary encodings. */
  Optional<Schema> inputSchema();

  /** The output schema that the engine declared, which every output batch must have. */
  Optional<Schema> outputSchema();

  /**
   * The dictionaries of the batch at hand. A dictionary-encoded column holds indices into the one
   * that its field names. Output columns may refer to them too.
   */
  DictionaryProvider dictionaries();

  /**
   * Returns a copy of the batch in which every dictionary-encoded field, at any depth, holds its
   * values from {@link #dictionaries}. The copy's memory is that of {@link #allocator}.
   *
   * @throws IllegalArgumentException if a dictionary is missing, or an index lies outside it
   */
  VectorSchemaRoot decodeDictionaries(VectorSchemaRoot batch);

  /**
   * Supplies a dictionary for the output of this call of {@code apply}. It takes the place of any
   * other with its id, and the worker frees it.
   */
  void putDictionary(Dictionary dictionary);

  /** Adds to a metric that the engine receives when the session ends. */
  void count(String metric, long amount);

  /**
   * Whether the session was cancelled. The function's thread is then interrupted too, so only a
   * long computation needs to ask.
   */
  boolean isCancelled();
}
