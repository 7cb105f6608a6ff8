package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * An SQL statement from a binlog, and what it does to a table.
 *
 * @param schema the default schema of its session
 * @param tokens the result of {@link SqlTokens#split}
 * @param sqlMode the bits of its session's {@code sql_mode}
 */
record BinlogStatement(String schema, List<String> tokens, long sqlMode) {
  private static final String SET_STATEMENT_PREFIX = "(SET STATEMENT .*? FOR )?";
  private static final int HEAD_TOKENS = 40;
  private static final int LOAD_BYTES = 13;

  private static final long REAL_AS_FLOAT = 1;
  private static final long ANSI_QUOTES = 1 << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
  private static final long STRICT = 3 << 21;

  /** MariaDB may log an ALTER when it starts, and again when it commits or is rolled back. */
  private static final int ALTER_NOT_COMMITTED = 2 | 8;

  /** What a statement does to a table's rows. */
  enum Effect {
    NONE,
    EMPTIES,
    REPLACES,
    WRITES,
    ALTERS
  }

  /** What an event records of the session that ran its statement. */
  private record Context(long sqlMode, int collation, int alterFlags) {
    /** Each field is a code and a value. No field that we need follows an unknown code. */
    static Context read(ByteBuffer in) {
      long sqlMode = 0;
      int collation = 0;
      int alterFlags = 0;
      while (in.hasRemaining()) {
        switch (Byte.toUnsignedInt(in.get())) {
          case 1 -> sqlMode = BinlogBytes.littleEndian(in, 8);
          case 4 -> collation = (int) BinlogBytes.littleEndian(in, 6) & 0xFFFF;
          case 130 -> alterFlags = in.get();
          case 7, 8 -> BinlogBytes.bytes(in, 2);
          case 128 -> BinlogBytes.bytes(in, 3);
          case 0, 3, 10 -> BinlogBytes.bytes(in, 4);
          case 9, 129 -> BinlogBytes.bytes(in, 8);
          case 5, 6 -> BinlogBytes.bytes(in, Byte.toUnsignedInt(in.get()));
          default -> in.position(in.limit());
        }
      }
      return new Context(sqlMode, collation, alterFlags);
    }
  }

  static BinlogStatement read(ByteBuffer body, boolean isLoad, ServerValueFormatter server) {
    body.getLong();
    int schemaBytes = Byte.toUnsignedInt(body.get());
    body.getShort();
    int contextBytes = Short.toUnsignedInt(body.getShort());
    body.position(body.position() + (isLoad ? LOAD_BYTES : 0));
    Context context = Context.read(ByteBuffer.wrap(BinlogBytes.bytes(body, contextBytes)));
    String schema = BinlogBytes.text(body, schemaBytes);
    body.get();
    String sql =
        (context.alterFlags() & ALTER_NOT_COMMITTED) != 0
            ? ""
            : server.decodeStatement(
                BinlogBytes.bytes(body, body.remaining()), context.collation());
    long mode = context.sqlMode();
    return new BinlogStatement(
        schema,
        SqlTokens.split(sql, (mode & ANSI_QUOTES) != 0, (mode & NO_BACKSLASH_ESCAPES) == 0),
        mode);
  }

  /** Whether a value that does not fit fails the statement, instead of being adjusted. */
  boolean isStrict() {
    return (sqlMode & STRICT) != 0;
  }

  boolean takesRealForFloat() {
    return (sqlMode & REAL_AS_FLOAT) != 0;
  }

  /** Matches a pattern against the first words, in upper case and joined by single spaces. */
  boolean matches(String pattern) {
    return firstWords(Math.min(tokens.size(), HEAD_TOKENS))
        .matches(SET_STATEMENT_PREFIX + "(?:" + pattern + ")");
  }

  private String firstWords(int count) {
    return tokens.subList(0, count).stream()
        .map(token -> SqlTokens.isQuoted(token) ? "?" : token.toUpperCase(Locale.ROOT))
        .collect(joining(" "));
  }

  String textAfter(int words) {
    return String.join("", tokens.subList(words, tokens.size()));
  }

  /** Whether the statement changes rows, or may call a function that does. */
  boolean writesRows() {
    return matches("(INSERT|UPDATE|DELETE|REPLACE|LOAD|WITH|SELECT|DO) .*");
  }

  /** The clauses of an ALTER TABLE. */
  List<SqlTokens> clauses() {
    SqlTokens in = new SqlTokens(tokens);
    in.seek("TABLE");
    in.accept("IF", "EXISTS");
    do {
      in.next();
    } while (in.accept("\\."));
    in.accept("NOWAIT");
    in.accept("WAIT", "\\d+");
    return in.items();
  }

  /** {@code isWatched} tests a schema and a table. The table is empty for a whole schema. */
  Effect effectOn(BiPredicate<String, String> isWatched) {
    if (matches("(DROP|CREATE OR REPLACE) (DATABASE|SCHEMA) .*")) {
      return tokens.stream().skip(2).anyMatch(token -> isWatched.test(SqlTokens.unquote(token), ""))
          ? Effect.REPLACES
          : Effect.NONE;
    }
    int first =
        IntStream.range(1, tokens.size())
            .filter(index -> namesTable(index, isWatched))
            .findFirst()
            .orElse(0);
    if (first == 0) {
      return Effect.NONE;
    }
    if (matches("(DROP|RENAME) TABLES? .*")) {
      return Effect.REPLACES;
    }
    String before =
        firstWords(first)
            .replaceFirst(" \\S+ \\.$", "")
            .replaceFirst("^" + SET_STATEMENT_PREFIX, "")
            .replaceFirst(" IF EXISTS$", "");
    if (writesRows()) {
      // An INSERT only reads the tables of its SELECT.
      return before.matches("(INSERT|REPLACE) .* FROM\\b.*") ? Effect.NONE : Effect.WRITES;
    }
    if (before.matches("TRUNCATE( TABLE)?")) {
      return Effect.EMPTIES;
    }
    // The table can also be the other side of a partition exchange, or the new name in a rename.
    if (before.matches(
        "CREATE( OR REPLACE)? TABLE|ALTER .*IGNORE TABLE|ALTER .* (WITH TABLE|CONVERT TABLE|RENAME("
            + " TO| AS)?)")) {
      return Effect.REPLACES;
    }
    if (!before.matches("ALTER( ONLINE)? TABLE")) {
      return Effect.NONE;
    }
    return clauses().stream().anyMatch(BinlogStatement::replacesRows)
        ? Effect.REPLACES
        : Effect.ALTERS;
  }

  private static boolean replacesRows(SqlTokens clause) {
    if (clause.isAt("ADD|MODIFY|CHANGE|ALTER")) {
      return clause.isAt("ADD", "SYSTEM", "VERSIONING");
    }
    if (clause.accept("RENAME")) {
      return !clause.isAt("COLUMN|INDEX|KEY");
    }
    SqlTokens options = clause.copy();
    if (!options.isAt("DROP|ORDER") && options.seek("ENGINE")) {
      options.accept("=");
      return !options.nextWord().matches("innodb|myisam|aria|rocksdb");
    }
    return clause.isAt("TRUNCATE|DROP|EXCHANGE|CONVERT|DISCARD|IMPORT", "PARTITION")
        || clause.isAt("CONVERT", "TABLE")
        || clause.isAt("DISCARD|IMPORT", "TABLESPACE");
  }

  private boolean namesTable(int index, BiPredicate<String, String> isWatched) {
    boolean isQualified = index > 1 && tokens.get(index - 1).equals(".");
    boolean qualifies = index + 1 < tokens.size() && tokens.get(index + 1).equals(".");
    String name = SqlTokens.unquote(tokens.get(index));
    return !qualifies
        && !name.isEmpty()
        && !tokens.get(index).startsWith("'")
        && isWatched.test(isQualified ? SqlTokens.unquote(tokens.get(index - 2)) : schema, name);
  }
}
