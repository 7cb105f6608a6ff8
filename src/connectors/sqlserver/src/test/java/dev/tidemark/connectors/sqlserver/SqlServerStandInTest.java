package dev.tidemark.connectors.sqlserver;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.sqlserver.SqlServer;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The stand-in is worth only as much as it resembles SQL Server. These hold on a live server too.
 */
class SqlServerStandInTest {
  private static final Sql SQL = SqlServer.shared().newDatabase().sql();

  @BeforeAll
  static void create() {
    SQL.execute(
        "CREATE TABLE t (id int IDENTITY PRIMARY KEY, v nvarchar(3) UNIQUE, rv rowversion, x xml, b"
            + " nvarchar(3) COLLATE Latin1_General_100_BIN2)",
        "INSERT INTO t (v) VALUES (N'a')");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          102 | SELECT id FROM t LIMIT 1
          102 | SELECT id FROM t ORDER BY id DESC NULLS LAST
          102 | SELECT id = 1 + (id > 0) FROM t
          4145 | SELECT 1 FROM t WHERE id AND 1 = 1
          207 | SELECT true
          208 | SELECT 1 FROM missing
          1033 | SELECT 1 FROM (SELECT id FROM t ORDER BY id) AS s
          8155 | SELECT 1 FROM (SELECT id + 1 FROM t) AS s
          1919 | CREATE TABLE k (v nvarchar(max) PRIMARY KEY)
          2627 | INSERT INTO t (v) VALUES (N'A ')
          544 | INSERT INTO t (id, v) VALUES (9, N'b')
          8102 | UPDATE t SET id = 2
          468 | SELECT 1 FROM t WHERE v = b
          8115 | SELECT CAST(100 AS decimal(2,0))
          242 | SELECT CAST(CAST('1700-01-01' AS date) AS datetime)
          10713 | MERGE t USING (SELECT 1 AS n) AS s ON id = n WHEN MATCHED THEN DELETE
          """)
  void whatSqlServerRefusesIsRefusedWithItsNumber(int number, String statement) {
    Throwable error =
        assertThrows(IllegalStateException.class, () -> SQL.execute(statement)).getCause();
    assertThat(error.getMessage(), ((SQLException) error).getErrorCode(), is(number));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          1 # SELECT count(*) FROM t WHERE v = N'A  '
          0 # SELECT count(*) FROM t WHERE v = N'A' COLLATE Latin1_General_100_BIN2
          1 # SELECT count(*) FROM t WHERE v = N'a ' COLLATE Latin1_General_100_BIN2 AND 0x01 = 0x0100
          2024-01-01 00:00:00.003 # SELECT CAST('2024-01-01T00:00:00.002' AS datetime)
          2024-01-01 00:00:00.0066667 # SELECT CAST(CAST('2024-01-01T00:00:00.007' AS datetime) AS datetime2)
          2024-01-01 09:00:00.1234567 -05:30 # SELECT CAST('2024-01-01T09:00:00.1234567-05:30' AS datetimeoffset)
          ab|?|1.24|-2.5000 # SELECT CAST('abc' AS varchar(2)), CAST(N'Ж' AS varchar(1)), CAST(1.235 AS decimal(3,2)), CAST(-2.5 AS money)
          00112233-4455-6677-8899-AABBCCDDEEFF # SELECT CAST('00112233-4455-6677-8899-aabbccddeeff' AS uniqueidentifier)
          """)
  void valuesAreComparedAndRoundedAsBySqlServer(String expected, String query) {
    assertThat(SQL.value(query), is(expected));
  }

  @Test
  void anOpenTransactionHoldsBackTheLowestActiveRowversion() {
    String gap = "SELECT CAST(@@DBTS AS bigint) + 1 - CAST(MIN_ACTIVE_ROWVERSION() AS bigint)";
    try (Sql.Held writer = SQL.hold()) {
      writer.execute("BEGIN TRANSACTION", "UPDATE t SET b = N'b'", "CREATE TABLE undone (id int)");
      assertThat(SQL.value(gap), is("1"));
      writer.execute("ROLLBACK");
    }
    assertThat(SQL.value(gap + ", OBJECT_ID('undone'), b FROM t"), is("0|NULL|NULL"));
  }

  @Test
  void aPreparedStatementCanBeRepeatedBatchedAndCancelled() throws SQLException {
    SQL.execute("CREATE TABLE p (id bigint, v nvarchar(max))");
    try (Sql.Held held = SQL.hold();
        PreparedStatement insert =
            held.connection().prepareStatement("INSERT INTO p VALUES (?, ?)")) {
      for (int i = 0; i < 6; i++) {
        insert.setLong(1, i);
        insert.setString(2, "é".repeat(i * 3000));
        if (i < 3) {
          assertThat(insert.executeUpdate(), is(1));
        } else {
          insert.addBatch();
        }
      }
      assertThat(insert.executeBatch(), is(new int[] {1, 1, 1}));
      try (java.sql.Statement slow = held.connection().createStatement()) {
        slow.setQueryTimeout(1);
        assertThrows(
            java.sql.SQLTimeoutException.class, () -> slow.execute("WAITFOR DELAY '00:01:00'"));
      }
      assertThat(held.rows("SELECT count(*), sum(len(v)) FROM p"), contains("6|45000"));
    }
  }
}
