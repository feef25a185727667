package io.udfdispatch.tables.text;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that say how to read a text file. A picocli mixin. */
public final class TextOptions {
  /** In {@link #skippedLines}, the last row. */
  static final long LAST = -1;

  enum Decimal {
    POINT,
    COMMA
  }

  enum DateOrder {
    DMY,
    MDY,
    YMD
  }

  record ForcedType(String column, ColumnType type) {}

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      converter = ToCharset.class,
      description = "The input's encoding, such as windows-1251.")
  @Nullable Charset encoding;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      converter = ToDelimiter.class,
      description = "What separates the input's fields: one character, or tab.")
  @Nullable Character delimiter;

  @Option(names = "--no-quotes", description = "Takes quotes in the input as ordinary text.")
  boolean noQuotes;

  @Option(
      names = "--header-row",
      paramLabel = "LINE",
      converter = ToHeaderLine.class,
      description = "The line that names the columns, or 0 if none does.")
  @Nullable Long headerLine;

  @Option(
      names = "--skip-line",
      paramLabel = "LINE",
      split = ",",
      converter = ToSkippedLine.class,
      description = "Leaves out the row on this line: a number, or last.")
  List<Long> skippedLines = new ArrayList<>();

  @Option(
      names = "--keep-all-rows",
      description = "Takes empty rows, and rows that look like totals or headers, as data.")
  boolean keepAllRows;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      converter = ToDecimal.class,
      description = "The input's decimal mark: point or comma.")
  @Nullable Decimal decimal;

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      converter = ToDateOrder.class,
      description = "How to read 01/02/2024: dmy, mdy or ymd.")
  @Nullable DateOrder dateOrder;

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "A value that means null in every column. May be repeated.")
  List<String> nulls = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      converter = ToForcedType.class,
      description =
          "Reads a column as text, bigint, double, boolean, date, time, timestamp or timestamptz. May be repeated.")
  List<ForcedType> types = new ArrayList<>();

  @Option(names = "--all-text", description = "Keeps every column text that --type does not name.")
  boolean allText;

  /** The type that the flags give to a column, or null. The last --type for it wins. */
  @Nullable ColumnType typeOf(String column) {
    return types.stream()
        .filter(forced -> forced.column().equals(column))
        .map(ForcedType::type)
        .reduce((earlier, later) -> later)
        .orElse(allText ? ColumnType.TEXT : null);
  }

  void checkTypesAreAmong(Collection<String> columns) {
    for (ForcedType forced : types) {
      if (!columns.contains(forced.column())) {
        throw new TextException(
            "--type names the column %s, but the columns are %s."
                .formatted(
                    Notes.quote(forced.column()),
                    columns.stream()
                        .limit(50)
                        .map(Notes::quote)
                        .collect(Collectors.joining(", "))));
      }
    }
  }

  private static <T> T oneOf(T[] choices, String word) {
    List<String> words =
        Arrays.stream(choices).map(each -> each.toString().toLowerCase(Locale.ROOT)).toList();
    int index = words.indexOf(word.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw new TypeConversionException("'" + word + "' is none of " + String.join(", ", words));
    }
    return choices[index];
  }

  static final class ToCharset implements ITypeConverter<Charset> {
    @Override
    public Charset convert(String name) {
      try {
        return Charset.forName(name);
      } catch (IllegalArgumentException unknown) {
        throw new TypeConversionException(
            "'" + name + "' is not an encoding, as utf-8, windows-1252 and shift_jis are");
      }
    }
  }

  static final class ToDelimiter implements ITypeConverter<Character> {
    @Override
    public Character convert(String text) {
      if (text.equals("tab") || text.equals("\\t")) {
        return '\t';
      }
      if (!text.matches("[^\"\r\n]") || text.length() != 1) {
        throw new TypeConversionException("give tab, or one character that is not a quote");
      }
      return text.charAt(0);
    }
  }

  static final class ToHeaderLine implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      if (!text.matches("\\d{1,18}")) {
        throw new TypeConversionException("give a line's number, or 0 if there is no header");
      }
      return Long.valueOf(text);
    }
  }

  static final class ToSkippedLine implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      if (!text.matches("last|[1-9]\\d{0,17}")) {
        throw new TypeConversionException("give a line's number, or last");
      }
      return text.equals("last") ? LAST : Long.parseLong(text);
    }
  }

  static final class ToDecimal implements ITypeConverter<Decimal> {
    @Override
    public Decimal convert(String text) {
      return switch (text) {
        case "." -> Decimal.POINT;
        case "," -> Decimal.COMMA;
        default -> oneOf(Decimal.values(), text);
      };
    }
  }

  static final class ToDateOrder implements ITypeConverter<DateOrder> {
    @Override
    public DateOrder convert(String text) {
      return oneOf(DateOrder.values(), text);
    }
  }

  static final class ToForcedType implements ITypeConverter<ForcedType> {
    @Override
    public ForcedType convert(String text) {
      // A column's name may hold an equals sign, and a type's does not.
      int split = text.lastIndexOf('=');
      if (split < 0) {
        throw new TypeConversionException("give a column and a type, such as zip=text");
      }
      String type = text.substring(split + 1);
      return new ForcedType(
          text.substring(0, split),
          type.equalsIgnoreCase("varchar") ? ColumnType.TEXT : oneOf(ColumnType.values(), type));
    }
  }
}
