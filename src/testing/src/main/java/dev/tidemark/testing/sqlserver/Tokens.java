package dev.tidemark.testing.sqlserver;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tokens of a batch, and how far a parser has come in them. */
final class Tokens {
  enum Kind {
    WORD,
    QUOTED,
    UNICODE,
    STRING,
    HEX,
    NUMBER,
    VARIABLE,
    SYMBOL,
    END
  }

  record Token(Kind kind, String text) {}

  private static final Pattern TOKEN =
      Pattern.compile(
          """
          \\s++|--[^\\n]*+|/\\*.*?\\*/|(?<UNICODE>N'(?:[^']++|'')*+')|(?<STRING>'(?:[^']++|'')*+')\
          |(?<QUOTED>"(?:[^"]++|"")*+"|\\[(?:[^]]++|]])*+])|(?<HEX>0x\\p{XDigit}*+)\
          |(?<NUMBER>(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?)|(?<VARIABLE>@[@\\w]++)\
          |(?<WORD>[\\p{L}_][\\p{L}\\w$]*+)|(?<SYMBOL><>|!=|<=|>=|.)\
          """,
          Pattern.DOTALL);

  private static final Set<String> RESERVED =
      Set.of(
          """
          ADD ALL ALTER AND ANY AS ASC BEGIN BETWEEN BREAK BULK BY CASCADE CASE CHECK CLOSE CLUSTERED \
          COLLATE COLUMN COMMIT CONSTRAINT CONTINUE CONVERT CREATE CROSS CURRENT CURRENT_DATE \
          CURRENT_TIMESTAMP CURSOR DATABASE DECLARE DEFAULT DELETE DESC DISTINCT DOUBLE DROP ELSE END \
          ESCAPE EXCEPT EXEC EXECUTE EXISTS FETCH FILE FOR FOREIGN FROM FULL FUNCTION GRANT GROUP \
          HAVING HOLDLOCK IDENTITY IF IN INDEX INNER INSERT INTERSECT INTO IS JOIN KEY KILL LEFT LIKE \
          MERGE NONCLUSTERED NOT NULL OF OFF ON OPEN OPTION OR ORDER OUTER OVER PERCENT PLAN PRIMARY \
          PRINT PROC PROCEDURE PUBLIC RAISERROR READ REFERENCES RETURN RIGHT ROLLBACK ROWCOUNT RULE \
          SAVE SCHEMA SELECT SET TABLE THEN TO TOP TRAN TRANSACTION TRIGGER TRUNCATE UNION UNIQUE \
          UPDATE USE USER VALUES VIEW WAITFOR WHEN WHERE WHILE WITH\
          """
              .split(" ", -1));

  private final List<Token> tokens = new ArrayList<>();
  private int position;

  Tokens(String sql) {
    for (Matcher next = TOKEN.matcher(sql); next.find(); ) {
      for (Kind kind : Kind.values()) {
        if (kind != Kind.END && next.group(kind.name()) != null) {
          tokens.add(new Token(kind, unquote(kind, next.group())));
        }
      }
    }
  }

  private static String unquote(Kind kind, String text) {
    if (kind != Kind.QUOTED && kind != Kind.STRING && kind != Kind.UNICODE) {
      return text;
    }
    String quote = text.substring(text.length() - 1);
    String inner =
        text.substring(kind == Kind.UNICODE ? 2 : 1, text.length() - 1)
            .replace(quote + quote, quote);
    if (kind == Kind.QUOTED && inner.length() > 128) {
      throw new SqlError(
          103,
          "The identifier that starts with '"
              + inner.substring(0, 128)
              + "' is too long. Maximum length is 128.");
    }
    // In a string, a backslash continues the line.
    return kind == Kind.QUOTED ? inner : inner.replaceAll("\\\\\\r?\\n", "");
  }

  Token peek(int ahead) {
    return position + ahead < tokens.size()
        ? tokens.get(position + ahead)
        : new Token(Kind.END, "");
  }

  boolean at(Kind kind) {
    return peek(0).kind() == kind;
  }

  boolean atStart() {
    return position == 0;
  }

  /** Whether these words and symbols come next. */
  boolean at(String... words) {
    for (int i = 0; i < words.length; i++) {
      Token token = peek(i);
      if ((token.kind() != Kind.WORD && token.kind() != Kind.SYMBOL)
          || !token.text().equalsIgnoreCase(words[i])) {
        return false;
      }
    }
    return true;
  }

  boolean accept(String... words) {
    boolean found = at(words);
    position += found ? words.length : 0;
    return found;
  }

  /** Takes one of several words, if it comes next. */
  Optional<String> acceptAny(String... words) {
    return Stream.of(words).filter(this::accept).findFirst();
  }

  void expect(String... words) {
    if (!accept(words)) {
      throw unexpected();
    }
  }

  String take(Kind kind) {
    if (!at(kind)) {
      throw unexpected();
    }
    return tokens.get(position++).text();
  }

  /** Any word, in capitals. */
  String word() {
    return take(Kind.WORD).toUpperCase(Locale.ROOT);
  }

  boolean atName() {
    return at(Kind.QUOTED)
        || (at(Kind.WORD) && !RESERVED.contains(peek(0).text().toUpperCase(Locale.ROOT)));
  }

  String name() {
    if (!atName()) {
      throw unexpected();
    }
    return tokens.get(position++).text();
  }

  ObjectName objectName() {
    String first = name();
    return accept(".") ? new ObjectName(first, name()) : new ObjectName("dbo", first);
  }

  /** One or more, with commas between them. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  <T> T enclosed(Supplier<T> item) {
    expect("(");
    T inner = item.get();
    expect(")");
    return inner;
  }

  <T> List<T> enclosedList(Supplier<T> item) {
    return enclosed(() -> list(item));
  }

  /** Parses something, or else stays where it is. */
  <T> Optional<T> attempt(Supplier<T> item) {
    int start = position;
    try {
      return Optional.of(item.get());
    } catch (SqlError e) {
      position = start;
      return Optional.empty();
    }
  }

  SqlType type(int usualLength) {
    if (accept("DOUBLE", "PRECISION")) {
      return SqlType.FLOAT;
    }
    String name = name();
    return SqlType.declared(
        name,
        at("(")
            ? enclosedList(() -> accept("MAX") ? SqlType.MAX : Integer.parseInt(take(Kind.NUMBER)))
            : List.of(),
        usualLength);
  }

  String collation() {
    String name = take(Kind.WORD);
    if (name.equalsIgnoreCase("DATABASE_DEFAULT")) {
      return SqlType.DEFAULT_COLLATION;
    }
    if (!name.matches("(?i)\\w+_(BIN2?|C[IS]_A[IS]\\w*)")) {
      throw new SqlError(448, "Invalid collation '" + name + "'.");
    }
    return name;
  }

  SqlError unexpected() {
    return new SqlError(
        102, "Incorrect syntax near '" + peek(at(Kind.END) && position > 0 ? -1 : 0).text() + "'.");
  }
}
