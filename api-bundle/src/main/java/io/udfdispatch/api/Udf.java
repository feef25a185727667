package io.udfdispatch.api;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A function to run: all that the worker gets in the protocol's {@code Init}, and the session's
 * time-outs. Immutable, so one may serve many sessions. The builder copies the bytes that it is
 * given, and each accessor returns a read-only view of its own.
 */
public final class Udf {
  private final String format;
  private final byte[] payload;
  private final long payloadCrc32;
  private final String name;
  private final @Nullable String evalType;
  private final byte @Nullable [] inputSchema;
  private final byte @Nullable [] outputSchema;
  private final byte @Nullable [] parameters;
  private final @Nullable String timeZone;
  private final Map<String, String> sessionConf;
  private final Map<String, String> taskContext;
  private final @Nullable Duration progressTimeout;
  private final @Nullable Duration cancelTimeout;

  private Udf(Builder builder) {
    format = builder.format;
    payload = builder.payload;
    payloadCrc32 = builder.payloadCrc32;
    name = builder.name;
    evalType = builder.evalType;
    inputSchema = builder.inputSchema;
    outputSchema = builder.outputSchema;
    parameters = builder.parameters;
    timeZone = builder.timeZone;
    sessionConf = Map.copyOf(builder.sessionConf);
    taskContext = Map.copyOf(builder.taskContext);
    progressTimeout = builder.progressTimeout;
    cancelTimeout = builder.cancelTimeout;
  }

  /**
   * Starts a function from its code. A builder may build many, which share the one payload.
   *
   * @param format the tag by which the worker knows how to read the payload
   * @throws IllegalArgumentException if the format is empty
   */
  public static Builder builder(String format, byte[] payload) {
    return new Builder(format, payload);
  }

  /**
   * A builder that starts with all that this function has, and shares its payload.
   *
   * @since 1.1
   */
  public Builder toBuilder() {
    return new Builder(this);
  }

  public String format() {
    return format;
  }

  public ByteBuffer payload() {
    return view(payload);
  }

  /** The payload's checksum, as zlib computes it. */
  public long payloadCrc32() {
    return payloadCrc32;
  }

  /** What errors and logs call the function. */
  public String name() {
    return name;
  }

  public Optional<String> evalType() {
    return Optional.ofNullable(evalType);
  }

  public Optional<ByteBuffer> inputSchema() {
    return Optional.ofNullable(inputSchema).map(Udf::view);
  }

  public Optional<ByteBuffer> outputSchema() {
    return Optional.ofNullable(outputSchema).map(Udf::view);
  }

  public Optional<ByteBuffer> parameters() {
    return Optional.ofNullable(parameters).map(Udf::view);
  }

  public Optional<String> timeZone() {
    return Optional.ofNullable(timeZone);
  }

  public Map<String, String> sessionConf() {
    return sessionConf;
  }

  public Map<String, String> taskContext() {
    return taskContext;
  }

  /** Empty for the host's default, which is no limit. */
  public Optional<Duration> progressTimeout() {
    return Optional.ofNullable(progressTimeout);
  }

  /** Empty for the host's default. */
  public Optional<Duration> cancelTimeout() {
    return Optional.ofNullable(cancelTimeout);
  }

  @Override
  public String toString() {
    return name + " (" + format + ", " + payload.length + " bytes)";
  }

  private static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).asReadOnlyBuffer();
  }

  /** Collects the parts of a function. Not thread-safe. */
  public static final class Builder {
    private final String format;
    private final byte[] payload;
    private final long payloadCrc32;
    private String name = "unnamed";
    private @Nullable String evalType;
    private byte @Nullable [] inputSchema;
    private byte @Nullable [] outputSchema;
    private byte @Nullable [] parameters;
    private @Nullable String timeZone;
    private final Map<String, String> sessionConf = new HashMap<>();
    private final Map<String, String> taskContext = new HashMap<>();
    private @Nullable Duration progressTimeout;
    private @Nullable Duration cancelTimeout;

    private Builder(String format, byte[] payload) {
      if (format.isEmpty()) {
        throw new IllegalArgumentException("The payload's format tag is empty.");
      }
      this.format = format;
      this.payload = payload.clone();
      CRC32 crc = new CRC32();
      crc.update(this.payload);
      payloadCrc32 = crc.getValue();
    }

    private Builder(Udf udf) {
      format = udf.format;
      payload = udf.payload;
      payloadCrc32 = udf.payloadCrc32;
      name = udf.name;
      evalType = udf.evalType;
      inputSchema = udf.inputSchema;
      outputSchema = udf.outputSchema;
      parameters = udf.parameters;
      timeZone = udf.timeZone;
      sessionConf.putAll(udf.sessionConf);
      taskContext.putAll(udf.taskContext);
      progressTimeout = udf.progressTimeout;
      cancelTimeout = udf.cancelTimeout;
    }

    public Builder name(String name) {
      this.name = requireNonNull(name);
      return this;
    }

    /** A hint by which the worker picks its way of calling the function. */
    public Builder evalType(String evalType) {
      this.evalType = requireNonNull(evalType);
      return this;
    }

    /** One Arrow IPC Schema message. */
    public Builder inputSchema(byte[] schema) {
      inputSchema = schema.clone();
      return this;
    }

    /** One Arrow IPC Schema message. */
    public Builder outputSchema(byte[] schema) {
      outputSchema = schema.clone();
      return this;
    }

    /**
     * Bytes whose meaning the caller and the worker have agreed on. These are not named arguments.
     */
    public Builder parameters(byte[] parameters) {
      this.parameters = parameters.clone();
      return this;
    }

    /** An IANA zone or a fixed offset. It reaches the worker as it is given. */
    public Builder timeZone(String timeZone) {
      this.timeZone = requireNonNull(timeZone);
      return this;
    }

    /** Adds a setting for the worker. */
    public Builder sessionConf(String key, String value) {
      sessionConf.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    /** Adds a fact about the task, such as its partition. */
    public Builder taskContext(String key, String value) {
      taskContext.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    /**
     * How long the caller waits, at a stretch, for a worker that neither takes input nor gives
     * output. Time spent in the caller does not count, and the host allows more for loading the
     * function.
     *
     * @throws IllegalArgumentException if it is not positive
     */
    public Builder progressTimeout(Duration timeout) {
      progressTimeout = positive(timeout);
      return this;
    }

    /**
     * How long a worker has to answer a cancel before it is killed. At most 30 s is granted.
     *
     * @throws IllegalArgumentException if it is not positive
     */
    public Builder cancelTimeout(Duration timeout) {
      cancelTimeout = positive(timeout);
      return this;
    }

    public Udf build() {
      return new Udf(this);
    }

    private static Duration positive(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException("A time-out must be positive, not " + timeout + ".");
      }
      return timeout;
    }
  }
}
