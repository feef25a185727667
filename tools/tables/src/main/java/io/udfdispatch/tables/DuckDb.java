package io.udfdispatch.tables;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.arrow.Schemas;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;

/**
 * A private DuckDB in memory, which runs one query at a time, downloads nothing and spills nothing.
 * Only {@link #cancel} may be called from another thread.
 */
final class DuckDb implements AutoCloseable {
  private static final Pattern PREAMBLE =
      Pattern.compile(
          "^(?s:.*pending query result\\s+Error: |.*?CDataJniException\\{errno=-?\\d+, message=|java\\S+: )?"
              + "(?:[A-Z][\\w ]* Error: )?");
  private static final Pattern ADVICE =
      Pattern.compile("(?s)\\s*(?:\\n(?:LINE \\d+:|Possible | ?Try |Did you mean).*|\\}$)");

  private final Connection connection;
  private final Statement statement;
  private final BufferAllocator allocator;
  private final Function<String, TableException> failure;

  /**
   * Starts a database.
   *
   * @param failure makes the exception for a cause, and so names the file
   */
  DuckDb(BufferAllocator allocator, Function<String, TableException> failure) {
    this.allocator = allocator;
    this.failure = failure;
    Properties settings = new Properties();
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("temp_directory", "");
    settings.setProperty("enable_external_file_cache", "false");
    // With one thread, all work is done inside the caller's call: rows keep their order, and
    // nothing reads ahead without bound.
    settings.setProperty("threads", "1");
    Optional<String> loadFailure = DuckDbLibrary.load();
    if (loadFailure.isPresent()) {
      throw cannotStart(loadFailure.get());
    }
    try {
      connection = requireNonNull(new DuckDBDriver().connect("jdbc:duckdb:", settings));
      statement = connection.createStatement();
    } catch (SQLException | LinkageError cause) {
      throw cannotStart(cause.toString());
    }
    // Both default to the machine's: in a Persian locale, 2023 would be written as 1402.
    execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'");
  }

  private TableException cannotStart(String cause) {
    return failure.apply("DuckDB does not start here (" + cause + "). Use Arrow files.");
  }

  void execute(String sql) {
    call(() -> statement.execute(sql));
  }

  /** The first column of a small result, as text. A null is an empty string. */
  List<String> strings(String query) {
    try (ResultSet result = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (result.next()) {
        values.add(Objects.toString(result.getString(1), ""));
      }
      return values;
    } catch (SQLException cause) {
      throw explain(cause);
    }
  }

  /** A result of any size, which is computed as it is read. Read it through {@link #call}. */
  ArrowReader stream(String query, int batchRows) {
    DuckDBResultSet result = (DuckDBResultSet) call(() -> statement.executeQuery(query));
    return (ArrowReader) call(() -> result.arrowExportStream(allocator, batchRows));
  }

  /** The columns of a query. An enum gets the type of its values, not that of their indices. */
  Schema schemaOf(String query) {
    try (ArrowReader result = stream(query, 1)) {
      return Schemas.plain(Schemas.of(call(result::getVectorSchemaRoot), result));
    } catch (IOException cause) {
      throw explain(cause);
    }
  }

  /** Makes the stream a table that one query can read. */
  void register(String name, ArrowArrayStream stream) {
    try {
      connection.unwrap(DuckDBConnection.class).registerArrowStream(name, stream);
    } catch (SQLException | RuntimeException cause) {
      throw explain(cause);
    }
  }

  /** Runs work that calls DuckDB, and turns its failure into a message for the user. */
  <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception cause) {
      throw explain(cause);
    }
  }

  /** A literal that names this file and no other, though DuckDB takes every path for a pattern. */
  String fileLiteral(Path file) {
    String path = file.toAbsolutePath().toString();
    String pattern = path.replaceAll("[*?\\[]", "[$0]");
    if (pattern.equals(path)) {
      return Sql.literal(path);
    }
    // In a pattern a backslash separates folders, and cannot be escaped.
    String literal = Sql.literal(pattern.replace('\\', '?'));
    if (strings("FROM glob(" + literal + ")").size() != 1) {
      throw failure.apply("its path has * ? or [ and cannot be told from a pattern. Rename it.");
    }
    return literal;
  }

  /** Ends the query under way, if there is one. */
  void cancel() {
    try {
      statement.cancel();
    } catch (SQLException ignored) {
      // It is closed already.
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException ignored) {
      // A database in memory has nothing to save.
    }
  }

  /** Keeps DuckDB's diagnosis, and drops our query and the advice about options that it takes. */
  private TableException explain(Exception cause) {
    String message = PREAMBLE.matcher(String.valueOf(cause.getMessage())).replaceFirst("");
    return failure.apply(
        ADVICE
            .matcher(message)
            .replaceFirst("")
            .strip()
            .lines()
            .filter(line -> !line.isBlank())
            .limit(8)
            .collect(Collectors.joining("\n  ")));
  }
}
