package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table whose binlog is read, as the server describes it now. */
record LoggedTable(Session session, ReadSpec read, String database) {
  /**
   * What was so at a position. The binlog has no names of columns.
   *
   * @param file that the position was in, by which a binlog that was started again is known
   */
  record Memory(BinlogPass.Origin file, List<Declared> columns) {}

  /** A column, with its type as {@link MySqlTypes} spells it. */
  record Declared(String name, String type) {
    /** Whether a logged value means in this column what it meant in an earlier one. */
    boolean readsLike(Declared earlier) {
      List<String> members = members();
      List<String> before = earlier.members();
      return name.equals(earlier.name)
          && MySqlTypes.isUnsigned(type) == MySqlTypes.isUnsigned(earlier.type)
          && charset().equals(earlier.charset())
          && members.size() >= before.size()
          && members.subList(0, before.size()).equals(before);
    }

    /** Empty for what is not text. */
    String charset() {
      return MySqlTypes.collation(type)
          .orElse(type.equals("json") ? "utf8mb4" : "")
          .replaceFirst("_.*", "");
    }

    /** The values of an enum or a set, in order. */
    List<String> members() {
      return !MySqlTypes.base(type).matches("enum|set")
          ? List.of()
          : MySqlDefinition.MEMBER
              .matcher(type.replaceFirst(" COMMENT '[^']*'$", ""))
              .results()
              .map(MatchResult::group)
              .map(Declared::unquote)
              .toList();
    }

    private static String unquote(String member) {
      return Pattern.compile("''|\\\\.")
          .matcher(member.substring(1, member.length() - 1))
          .replaceAll(
              escape ->
                  Matcher.quoteReplacement(
                      switch (escape.group()) {
                        case "\\n" -> "\n";
                        case "\\r" -> "\r";
                        case "\\0" -> "\0";
                        default -> escape.group().substring(1);
                      }));
    }
  }

  String schema() {
    return requireNonNullElse(TableName.parse(read.entity(), read.place()).schema(), database);
  }

  String name() {
    return TableName.parse(read.entity(), read.place()).table();
  }

  String sql() {
    return MySqlDialect.backticks(schema()) + "." + MySqlDialect.backticks(name());
  }

  List<Declared> columns() {
    return MySqlColumn.ofTable(session, sql()).stream()
        .map(column -> new Declared(column.name(), column.type()))
        .toList();
  }

  List<String> key() {
    return session.rows("SHOW INDEX FROM " + sql()).stream()
        .filter(row -> row.get(2).equals("PRIMARY"))
        .map(row -> row.get(4))
        .toList();
  }

  /** Whether the server takes two spellings of a table's name for one. */
  boolean ignoresCase() {
    return session.number("SELECT @@lower_case_table_names") != 0;
  }

  List<Need> needs() {
    if (columns().isEmpty()) {
      throw MySqlSource.noSuchTable(session, read);
    }
    String definition;
    try {
      definition = session.rows("SHOW CREATE TABLE " + sql()).get(0).get(1);
    } catch (TidemarkException e) {
      if (e.problem().code() != Code.READ_FAILED) {
        throw e;
      }
      return List.of(
          Need.byHand(
              "the account may not see all of " + sql(), "GRANT SELECT on the whole table"));
    }
    if (!definition.startsWith("CREATE TABLE") || definition.contains(" WITH SYSTEM VERSIONING")) {
      return List.of(
          Need.byHand(
              sql() + " is a view, or keeps versions of its own",
              "read the tables behind it, or read it with a cursor"));
    }
    List<Need> needs = new ArrayList<>();
    if (definition
        .lines()
        .anyMatch(
            line ->
                line.matches(
                    "\\).* ENGINE=(MyISAM|Aria|MEMORY|CSV|MRG_MyISAM|ARCHIVE|FEDERATED)\\b.*"))) {
      needs.add(
          Need.byHand(
              sql() + " has no transactions, so its binlog can differ from it",
              "run ALTER TABLE " + sql() + " ENGINE = InnoDB"));
    }
    // From MySQL 9.6 on, cascades are logged.
    if (definition
            .lines()
            .anyMatch(
                line ->
                    line.matches(
                        " *CONSTRAINT .* FOREIGN KEY .* ON (DELETE|UPDATE) (CASCADE|SET NULL).*"))
        && !session
            .pairs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'")
            .containsValue("OFF")) {
      needs.add(
          Need.byHand(
              "a foreign key of " + sql() + " cascades, and what that changes is not in the binlog",
              "make that key RESTRICT, or read the table with a cursor or in full"));
    }
    return needs;
  }
}
