package dev.tidemark.connectors.mysql.endtoend;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.Result;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The binlog gives the very values that a snapshot gives. */
class BinlogValuesTest extends BinlogFixture {
  /** Fills each column of a new table with each of its values, and compares the two routes. */
  private void assertSameByBothRoutes(Map<String, List<String>> valuesByType) {
    List<String> types = List.copyOf(valuesByType.keySet());
    source.execute(
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(joining(", ", "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, ", ")")));
    run();
    List<String> inserts = new ArrayList<>(List.of("SET sql_mode = ''"));
    for (int i = 0; i < types.size(); i++) {
      for (String value : valuesByType.get(types.get(i))) {
        inserts.add("INSERT INTO t (c" + i + ") VALUES (" + value + ")");
      }
    }
    commitEach(inserts.toArray(String[]::new));
    commitWithFullMetadata(inserts.toArray(String[]::new));
    run();
    String query =
        IntStream.range(0, types.size())
            .mapToObj(i -> "'c" + i + "=' || c" + i + "::text")
            .collect(joining(", ", "SELECT concat_ws(' ', id, ", ") FROM copy ORDER BY id"));
    List<String> logged = target.rows(query);
    target.execute("DROP TABLE copy");
    run("--full-refresh");
    List<String> snapshot = target.rows(query);
    assertThat(logged.size(), is(2 * (inserts.size() - 1)));
    assertThat(
        IntStream.range(0, snapshot.size())
            .filter(i -> !logged.get(i).equals(snapshot.get(i)))
            .mapToObj(i -> logged.get(i) + " is in a snapshot " + snapshot.get(i))
            .toList(),
        is(List.of()));
  }

  private static String members(int count) {
    return IntStream.range(0, count).mapToObj(i -> "'m" + i + "'").collect(joining(","));
  }

  @Test
  void unusualColumnsAndValues() {
    Map<String, List<String>> values = new LinkedHashMap<>();
    values.put("int(5) zerofill", List.of("7", "4294967295"));
    values.put("decimal(6,2) zerofill", List.of("1.5", "0"));
    values.put("decimal(4,4)", List.of("-0.00001", "-0.5"));
    values.put("float(7,3)", List.of("1.1", "-1234.567"));
    values.put("double(20,2)", List.of("0.1", "123456789012345.67"));
    values.put("float", List.of("-0e0", "1e-45", "16777217", "-1e-60"));
    values.put("double", List.of("-0e0", "1.7976931348623157e308", "2e-3"));
    values.put("bit(9)", List.of("256", "1"));
    values.put("char(255)", List.of("' a  '", "'a\\t'", "REPEAT('😀', 255)"));
    values.put("char(3) CHARSET utf32", List.of("'a '", "'😀'", "_utf32 X'00002020'"));
    values.put("char(3) CHARSET ucs2", List.of("'a '", "_ucs2 X'FEFF2020'"));
    values.put("char(3) CHARSET utf16le", List.of("'a '", "'😀'"));
    values.put("varchar(9) CHARSET latin1", List.of("X'81FF'", "'a  '"));
    values.put("varchar(9) CHARSET cp1250", List.of("X'81'", "'ř'"));
    values.put("varchar(9) CHARSET gbk", List.of("'中 '", "''"));
    values.put("char(4) CHARSET binary", List.of("'a '", "''"));
    values.put(
        "enum('a\\\\b', 'c\\nd', 'e,f', ' g', '', '?', 'x unsigned')",
        List.of("1", "2", "3", "4", "5", "6", "7"));
    values.put("enum('é', 'ü') CHARSET latin1", List.of("2"));
    values.put("enum('é', 'ü') CHARSET utf16", List.of("2"));
    values.put("enum('é', 'b') CHARSET binary", List.of("1"));
    values.put("enum(" + members(300) + ")", List.of("300"));
    values.put("set(" + members(64) + ")", List.of("'m0,m63'"));
    values.put("set('', 'a', '😀', '😁') COLLATE utf8mb4_bin", List.of("3", "1", "14", "8"));
    values.put("year", List.of("0", "1901"));
    values.put("smallint unsigned", List.of("65535"));
    values.put("date", List.of("'0000-01-01'", "'1582-10-10'"));
    values.put("timestamp(6) NULL", List.of("'1970-01-01 00:00:01'"));
    values.put("geometry", List.of("ST_GeomFromText('POINT(1 2)', 4326)"));
    values.put("tinytext CHARSET koi8r", List.of("'я'"));
    values.put("varchar(20) AS (CONCAT(c0, 'é')) VIRTUAL", List.of("DEFAULT"));
    values.put("int INVISIBLE", List.of("1"));
    if (!MariaDbServer.isMySql()) {
      values.put(
          "uuid",
          List.of(
              "'00000000-0000-0000-0000-000000000000'",
              "'0190a5c3-7d2e-7000-8000-000000000000'",
              "'123e4567-e89b-12d3-a456-426614172020'"));
      values.put("inet4", List.of("'1.0.0.0'", "'1.2.32.32'"));
      values.put("inet6", List.of("'1::'", "'::2020'"));
      values.put("year(2)", List.of("1999", "2005", "0"));
      values.put("text UNIQUE", List.of("UUID()"));
    }
    assertSameByBothRoutes(values);
  }

  @Test
  void halfOfASurrogatePairIsRefusedAndNotReplaced() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v char(3) CHARSET ucs2)");
    run();
    commit("INSERT INTO t VALUES (1, _ucs2 X'D800')");
    tidemark("run").fails(1, "TM206", "not valid UTF-16BE");
    commit("UPDATE t SET v = 'a'");
    run("--full-refresh");
    assertMirrored("id, trim(v)");
  }

  @Test
  void valuesNestedInJson() {
    assumeTrue(MariaDbServer.isMySql(), "MariaDB keeps JSON as text");
    // As text, because a json column of the target could hide a difference in spelling.
    entities("t: {read: {columns: {id: int, c0: varchar}, sync: {mode: cdc}}}");
    Random random = new Random(5);
    List<String> documents = new ArrayList<>();
    Stream.of(
            "CAST('-01:02:03.5' AS time(1)), CAST('-00:00:00.000001' AS time(6))",
            "CAST('838:59:59' AS time), CAST('10:00:00.123456' AS time(6))",
            "CAST('2024-01-02 03:04:05.678901' AS datetime(6)), CAST('0001-01-01' AS date)",
            "CAST('0000-00-00' AS datetime), FROM_UNIXTIME(1.5), CAST(2024 AS year)",
            "1.50, -0.001, 0.00, CAST(1 AS decimal(65,30)), 123456789012345678901234567890",
            "32767, 32768, 65535, 65536, -32769, 2147483648, 4294967296, 18446744073709551615",
            "CAST(65535 AS unsigned), CAST(4294967295 AS unsigned), -9223372036854775808",
            "X'00FF', b'101', CAST(REPEAT('a', 200) AS binary), _binary 'a', POINT(1, 2)",
            "CHAR(1, 31, 127, 47 USING utf8mb4), '😀\u2028', REPEAT('é', 200), true, NULL",
            "-0e0, 1e15, 1e14, 123456789012345678e0, 1e-15, 1.5e-15, 1e-16, 5e-324, 1e23, 2e23",
            "JSON_OBJECT('', JSON_ARRAY(), 'b', JSON_OBJECT(), 'aa', 70000)",
            "JSON_OBJECT('big', REPEAT('x', 70000), 'n', -70000, 'm', -1, 'u', CAST(4294967295 AS"
                + " unsigned)), -1, false")
        .forEach(items -> documents.add("JSON_ARRAY(" + items + ")"));
    for (int i = 0; i < 60; i++) {
      String power = "e" + (i - 30);
      documents.add(
          Stream.of(1, 3, 15, 16, 17)
              .map(
                  digits ->
                      String.format(
                              Locale.ROOT, "%." + (digits - 1) + "f", 1 + 8 * random.nextDouble())
                          + power)
              .flatMap(number -> Stream.of(number, "-" + number))
              .collect(joining(", ", "JSON_ARRAY(", ")")));
    }
    documents.addAll(List.of("'null'", "'1'", "'\"a\"'", "CAST(CAST('-1:00' AS time) AS json)"));
    assertSameByBothRoutes(Map.of("json", documents));
  }

  @Test
  void compressedColumns() {
    assumeFalse(MariaDbServer.isMySql(), "only MariaDB has them");
    List<String> values = List.of("''", "'é'", "REPEAT('é', 200)");
    assertSameByBothRoutes(
        Map.of(
            "varchar(255) COMPRESSED CHARSET latin1", values,
            "varchar(254) COMPRESSED CHARSET latin1", values,
            "text COMPRESSED", values,
            "longblob COMPRESSED", List.of("REPEAT('ab', 70000)")));
  }

  @Test
  void charColumnsThatTheServerPads() {
    source.execute("SET GLOBAL sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'");
    try {
      assertSameByBothRoutes(Map.of("char(4)", List.of("'é'", "''")));
    } finally {
      source.execute("SET GLOBAL sql_mode = DEFAULT");
    }
  }

  @Test
  void aTimeInTheOldFormatIsRefusedBeforeTheSnapshot() {
    assumeFalse(MariaDbServer.isMySql(), "MySQL 8 has no such columns");
    source.execute(
        "SET GLOBAL mysql56_temporal_format = OFF",
        "CREATE TABLE t (id int PRIMARY KEY, v time)",
        "SET GLOBAL mysql56_temporal_format = ON");
    Result refused = tidemark("run").fails(1, "TM217", "MySQL 5.5");
    source.execute(PrintedFix.of(refused.err(), "TM217").statements());
    run();
    commit("INSERT INTO t VALUES (1, '10:00')");
    run();
    assertThat(copy(), is("110:00:00"));
  }

  @Test
  void aKeyThatIsEqualButWrittenDifferentlyLeavesOneRow() {
    MariaDb mirror = server.newDatabase();
    write(
        "connections.yml",
        Folders.read(folder.resolve("connections.yml")) + "my: {" + mirror.settings() + "}\n");
    pipeline(ALL, MIRROR, MIRROR.replace("dst", "my"));
    source.execute(
        "CREATE TABLE t (id varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v int)",
        "INSERT INTO t VALUES ('a', 1), ('b', 2), ('e', 3), ('f', 4)");
    run();
    commitEach(
        "UPDATE t SET id = 'A' WHERE v = 1",
        "UPDATE t SET id = 'b ' WHERE v = 2",
        "REPLACE INTO t VALUES ('é', 3)",
        "UPDATE t SET id = 'F' WHERE v = 4",
        "DELETE FROM t WHERE v = 4");
    run();
    String query = "SELECT id, v FROM copy ORDER BY v";
    assertThat(rows(query), is("A|1 b |2 é|3"));
    assertThat(mirror.sql().rows(query), is(target.rows(query)));
  }
}
