package dev.tidemark.connectors.sqlserver;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlServerTest extends TableContract {
  private static final Schema TEXTS = SampleBatches.schema(List.of("varchar", "varchar"));

  private final SqlServerDb db = SqlServer.shared().newDatabase();

  @Override
  protected String connection() {
    return db.settings();
  }

  @Override
  protected Sql sql() {
    return db.sql();
  }

  @Override
  protected boolean hasCalendarLimits() {
    return true;
  }

  /** No key of SQL Server's tells 'a' from 'a ', so that pair is refused. */
  @Override
  @Test
  protected void textKeysAndValuesThatDifferOnlyInCaseOrSpacesAreDifferent() {
    commitTo(sink, TEXTS, BY_KEY, "a|x", "A|x", "b|x");
    assertThat(
        commitTo(sink, TEXTS, BY_KEY, "a|X", "A|x ", "b|x", "á|x"), is(new RowCounts(1, 2, 0, 0)));
    assertThat(
        refusal(() -> commitTo(sink, TEXTS, BY_KEY, "a |y")), containsString("duplicate key"));
    assertThat(
        refusal(() -> commitTo(sink, TEXTS, BY_KEY, "c|y", "c |y")),
        containsString("duplicate key"));
    assertThat(contents(""), contains("A|x ", "a|X", "b|x", "á|x"));
  }

  @Test
  void aTargetThatIgnoresCaseNeverTakesTwoKeysForOne() {
    sql().execute("CREATE TABLE t (c0 varchar(9), c1 varchar(9))");
    commitTo(sink, TEXTS, BY_KEY, "a|1");
    commitTo(sink, TEXTS, BY_KEY, "A|2", "a |3", "a|4");
    assertThat(contents(""), contains("A|2", "a |3", "a|4"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          varchar | varchar(3) | abcd
          varchar | varchar(9) | Жук
          varchar | char(3) | ab
          varchar | varbinary(9) | ab
          blob | binary(3) | \\x01
          decimal(9,3) | decimal(9,2) | 1.005
          bignum | decimal(9,2) | 1.005
          bigint | tinyint | 256
          double | real | 0.1
          timestamp | datetime | 2024-01-01 00:00:00.001000
          timestamp | date | 2024-01-01 09:00:00
          double | float | NaN
          float | real | -Infinity
          date | date | infinity
          timestamp | datetime2 | +10000-01-01 00:00:00
          time | time | 24:00:00
          """)
  void aValueThatADeclaredTypeWouldChangeNamesItsColumn(String ours, String theirs, String value) {
    Sink declared = specs.sink(", columns: {c0: '" + theirs + "'}");
    assertThat(
        refusal(() -> commitTo(declared, SampleBatches.schema(List.of(ours)), null, value)),
        containsString("column 'c0' holds"));
    assertThat(sql().value("SELECT OBJECT_ID('t')"), is("NULL"));
  }

  @Test
  void declaredTypesAreCreatedAndTakeTheValuesThatFit() {
    String declared =
        ", tablock: false, columns: {c0: 'VARCHAR(5)', C1: 'decimal(9, 2)', c2: 'datetime', c3:"
            + " 'uniqueidentifier'}";
    Schema types = SampleBatches.schema(List.of("varchar", "bignum", "timestamp", "varchar"));
    String row = "é\\\nb|1.5|2024-01-01 00:00:00.003|00112233-4455-6677-8899-aabbccddeeff";
    commitTo(specs.sink(declared), types, BY_KEY, row);
    assertThat(commitTo(specs.sink(declared), types, BY_KEY, row), is(new RowCounts(0, 0, 0, 0)));
    assertThat(
        sql()
            .rows(
                "SELECT TYPE_NAME(system_type_id) FROM sys.columns WHERE object_id = OBJECT_ID('t')"
                    + " ORDER BY column_id"),
        contains("varchar", "decimal", "datetime", "uniqueidentifier"));
    assertThat(
        contents(""),
        contains("é\\\nb|1.50|2024-01-01 00:00:00.003000|00112233-4455-6677-8899-aabbccddeeff"));
  }

  @Test
  void aKeyFromSqlServerMayBeRespelledButNotSpelledTwice() {
    Schema own =
        Schema.of(
            new Column(
                "c0",
                DataType.TEXT,
                new NativeType("sqlserver", "varchar(9) COLLATE SQL_Latin1_General_CP1_CI_AS")),
            TEXTS.get(1));
    commitTo(sink, own, BY_KEY, "a|1", "a|2");
    assertThat(commitTo(sink, own, BY_KEY, "A|2"), is(new RowCounts(0, 1, 0, 0)));
    assertThat(
        refusal(() -> commitTo(sink, own, BY_KEY, "A|2", "a|3")),
        containsString("treats as equal"));
    assertThat(contents(""), contains("A|2"));
  }

  @Test
  void rowversionsOfAnotherDatabaseAreRefused() {
    try (Source source =
        specs.source(", query: 'SELECT CAST(0x7000000000000000 AS rowversion) AS rv'")) {
      assertThat(
          refusal(() -> source.rowVersions(Cursor.of("rv", CursorType.ROWVERSION))),
          containsString("do not come from the database"));
    }
  }

  @Test
  void aStatementEndsAtTheCommandTimeout() {
    sql().execute("CREATE PROCEDURE p AS WAITFOR DELAY '00:01:00'; SELECT 1 AS n");
    specs = new ConnectorUnderTest(folder, db.settings() + ", command_timeout_seconds: 1");
    assertThat(refusal(() -> contents(", procedure: 'p'")), containsString("timed out"));
  }

  @Test
  void aKeyThatIsTooLongForAnIndexNamesItsColumn() {
    assertThat(
        refusal(() -> commitTo(sink, TEXTS, BY_KEY, "k".repeat(451) + "|x")),
        containsString("column 'c0' holds a value of 451 characters"));
  }

  @Test
  void anIdentityColumnTakesTheSourcesValuesAndATriggerDoesNotUpsetTheCounts() {
    sql()
        .execute(
            "CREATE TABLE t (c0 bigint IDENTITY PRIMARY KEY, c1 ntext, rv rowversion)",
            "CREATE TABLE seen (n int)",
            "CREATE TRIGGER noting ON t AFTER INSERT, UPDATE AS INSERT INTO seen SELECT 1 UNION ALL"
                + " SELECT 2 UNION ALL SELECT 3");
    commit(BY_KEY, false, "7|a", "9|b");
    assertThat(commit(BY_KEY, false, "7|c", "9|b", "8|d"), is(new RowCounts(1, 1, 0, 0)));
    assertThat(sql().rows("SELECT c0, c1 FROM t ORDER BY c0"), contains("7|c", "8|d", "9|b"));
  }

  @Test
  void anIdentityThatWouldChangeIsRefused() {
    sql().execute("CREATE TABLE t (c0 bigint PRIMARY KEY, c1 bigint IDENTITY, c2 bigint)");
    Schema numbers = SampleBatches.schema(List.of("bigint", "bigint", "bigint"));
    commitTo(sink, numbers, BY_KEY, "1|5|0");
    commitTo(sink, numbers, BY_KEY, "1|5|1");
    assertThat(
        refusal(() -> commitTo(sink, numbers, BY_KEY, "1|6|2")),
        containsString("identity column 'c1' would change"));
    assertThat(contents(""), contains("1|5|1"));
  }

  @Test
  void evolveLengthensTextAndKeepsNotNull() {
    sql().execute("CREATE TABLE t (c0 tinyint NOT NULL, c1 varchar(2) NOT NULL)");
    commitTo(
        specs.sink(", schema_policy: 'evolve'"),
        SampleBatches.schema(List.of("smallint", "varchar")),
        null,
        "-1|Жук");
    assertThat(contents(""), contains("-1|Жук"));
    assertThat(
        sql()
            .value(
                "SELECT count(*) FROM sys.columns WHERE object_id = OBJECT_ID('t') AND is_nullable"
                    + " = 0"),
        is("2"));
  }

  /** Every bound in and between the steps of the grid, against the values as they are read. */
  @Test
  void aBoundOnADatetimeNeitherLosesNorAddsARow() {
    sql()
        .execute(
            "CREATE TABLE t (c0 datetime)",
            "INSERT INTO t VALUES ('2024-01-01T00:00:00.000'), ('2024-01-01T00:00:00.003'),"
                + " ('2024-01-01T00:00:00.007'), ('2024-01-01T00:00:00.010')");
    CursorValue start = CursorType.TIMESTAMP.parse("2024-01-01");
    try (Source source = specs.source("")) {
      CursorStatistics axis =
          source.cursorStatistics(Cursor.of("c0", CursorType.TIMESTAMP)).orElseThrow();
      for (long micros :
          new long[] {
            -1,
            0,
            1,
            2999,
            3000,
            3001,
            3400,
            6600,
            6999,
            7000,
            7001,
            9999,
            10_000,
            -Long.MAX_VALUE / 2,
            Long.MAX_VALUE / 2
          }) {
        for (Bound bound :
            List.of(
                Bound.including(start.plus(BigDecimal.valueOf(micros))),
                Bound.excluding(start.plus(BigDecimal.valueOf(micros))))) {
          for (Interval interval : List.of(Interval.from(bound), Interval.upTo(bound))) {
            assertThat(
                interval.toString(),
                axis.count(interval),
                is(
                    Stream.of(0, 3000, 7000, 10_000)
                        .filter(row -> interval.contains(start.plus(BigDecimal.valueOf(row))))
                        .count()));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "skewed", "name", "guid", "at", "rv"})
  void splitsCoverEveryRowOnceWhateverTheKeyHolds(String column) {
    sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, skewed int, name varchar(20), guid"
                + " uniqueidentifier DEFAULT NEWID(), at datetimeoffset DEFAULT"
                + " SYSDATETIMEOFFSET(), rv rowversion)",
            IntStream.range(0, 30)
                .mapToObj(i -> "(" + i + ", NULLIF(" + i / 20 + ", 0), 'it''s\\\\\n\n" + i + "')")
                .collect(joining(", ", "INSERT INTO t (id, skewed, name) VALUES ", "")));
    assertThat(
        contents(", partitions: 3, partition_column: '" + column + "'"),
        allOf(hasSize(30), is(contents(""))));
  }

  @Test
  void halfACharacterIsNotReadAsAQuestionMark() {
    sql().execute("CREATE TABLE t (c0 nvarchar(max))", "INSERT INTO t VALUES (NCHAR(65533))");
    assertThat(contents(""), contains(Character.toString(65533)));
    sql().execute("INSERT INTO t VALUES (NCHAR(55348))");
    assertThat(
        refusal(() -> contents("")), containsString("column 'c0' holds half of a character"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1 AS n; THROW 50001, 'gave up', 1 | gave up
          SELECT 1 AS n; SELECT 2 AS n | more than one result
          IF 1 = 0 SELECT 1 AS n | returned no result
          SELECT 1 | has no name
          SELECT CAST('1582-10-10T00:00:00+00:00' AS datetimeoffset) AS n | too early
          EXEC sp_executesql @sql | WITH RESULT SETS
          """)
  void aProcedureWhoseRowsCannotBeTrustedFailsTheRead(String body, String why) {
    sql().execute("CREATE PROCEDURE p @sql nvarchar(99) = N'SELECT 1 AS n' AS " + body);
    assertThat(refusal(() -> contents(", procedure: 'p'")), containsString(why));
  }

  @Test
  void parametersStayValues() {
    sql()
        .execute(
            "CREATE PROCEDURE p @a nvarchar(99), @b int, @c varbinary(9), @d bit AS SELECT @a AS a,"
                + " @b AS b, @c AS c, @d AS d");
    assertThat(
        contents(
            ", procedure: 'dbo.p', parameters: {a: \"it's; --\", '@B': 7, c: '0x01FF', d: true}"),
        contains("it's; --|7|\\x01ff|true"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          , parameters: {a: 1} | applies only to a 'procedure'
          , procedure: 'p', query: 'SELECT 1' | applies only without a 'procedure'
          , procedure: 'p', parameters: {'a = 1; --': 1} | is not a valid parameter name
          , procedure: 'p', parameters: {a: '$watermark_lower'} | is not a bound
          , procedure: 'missing' | Could not find stored procedure
          , query: 'SELECT 1 AS n ORDER BY n' | leave out ORDER BY
          , partitions: 2 | has no table 't'
          """)
  void aReadThatCannotWorkSaysWhy(String options, String why) {
    assertThat(refusal(() -> contents(options)), containsString(why));
  }

  @Test
  void aDeclaredTypeIsOnlyEverAType() {
    assertThat(
        refusal(() -> specs.sink(", columns: {c0: 'int, x int'}")),
        containsString("cannot have the type"));
    assertThat(
        refusal(() -> commitTo(specs.sink(", columns: {c9: 'int'}"), TEXTS, null, "a|b")),
        containsString("has no column 'c9'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          user: [^,]+ | user: nobody | check 'user', 'password'
          database: \\w+ | database: "no};such" | check 'database'
          user: [^,]+, | `` | has no 'user'
          $ | , authentication: Active Directory Managed Identity | 'password' applies only
          $ | , authentication: Kerberos | must be one of SqlPassword
          $ | , authentication: NTLM, domain: CORP | check 'user', 'password' and 'authentication'
          $ | , multi_subnet_failover: true | has no table 't'
          $ | , domain: CORP | 'domain' applies only with 'authentication: NTLM'
          $ | , trust_server_certificate: true, host_name_in_certificate: db | applies only without
          """)
  void aConnectionThatCannotWorkSaysWhy(String setting, String replacement, String why) {
    specs = new ConnectorUnderTest(folder, db.settings().replaceFirst(setting, replacement));
    assertThat(refusal(() -> contents("")), containsString(why));
  }

  @Test
  void tlsIsRequiredUnlessItIsTurnedOff() {
    assumeFalse(db.live());
    specs = new ConnectorUnderTest(folder, db.settings().replace(", encrypt: false", ""));
    Problem problem = assertThrows(TidemarkException.class, () -> contents("")).problem();
    assertThat(problem.fix(), containsString("trust_server_certificate"));
    assertThat(problem.code(), is(ErrorCode.CONNECTION_FAILED));
  }

  @Test
  void aLockTimeoutIsTriedAgain() {
    sql()
        .execute(
            "CREATE TABLE t (c0 int)",
            "INSERT INTO t VALUES (1)",
            "CREATE PROCEDURE p AS SET XACT_ABORT ON; SET LOCK_TIMEOUT 0; UPDATE t SET c0 = 3;"
                + " SELECT c0 FROM t");
    try (Sql.Held writer = sql().hold()) {
      writer.execute("BEGIN TRANSACTION", "UPDATE t SET c0 = 2");
      assertThat(
          assertThrows(TidemarkException.class, () -> contents(", procedure: 'p'"))
              .problem()
              .code(),
          is(ErrorCode.UNAVAILABLE));
    }
  }
}
