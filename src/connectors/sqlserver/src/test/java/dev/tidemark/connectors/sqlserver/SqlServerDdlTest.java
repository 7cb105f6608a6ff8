package dev.tidemark.connectors.sqlserver;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerDdlTest {
  private static DdlHistory history(String sql) {
    return new DdlHistory(List.of(new DdlHistory.Command(sql, true)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int | bigint | ALTER TABLE t ALTER COLUMN v bigint | false
          varchar(9) | nvarchar(max) | alter table t alter column [v] [nvarchar] (MAX) null | false
          datetime2(3) | datetime2(7) | ALTER TABLE t ALTER COLUMN v datetime2 | false
          decimal(9,2) | decimal(9,2) | ALTER TABLE t ALTER COLUMN v ADD SPARSE | false
          decimal(9,2) | decimal(9,2) | ALTER TABLE t ALTER COLUMN v2 int | false
          decimal(9,2) | decimal(9,2) | ALTER TABLE t ALTER COLUMN "v" decimal(9, 0) | true
          nvarchar(9) | varchar(9) | ALTER TABLE t ALTER COLUMN v varchar(9) | true
          char(2) | char(3) | ALTER TABLE t ALTER COLUMN v char(3) | true
          datetime2(7) | datetime2(0) | ALTER TABLE t ALTER COLUMN v datetime2(0) | true
          float | real | ALTER TABLE t ALTER COLUMN v real | true
          """)
  void aTypeMayChangeValuesEvenIfItWasUndone(
      String before, String now, String sql, boolean changes) {
    CatalogColumn column =
        new CatalogColumn(
            "v", 2, SqlServerType.parse(now), false, true, false, false, false, false);
    assertThat(history(sql).mayHaveChangedValues(column, SqlServerType.parse(before)), is(changes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE t SWITCH PARTITION 1 TO t_archive | true | false
          ALTER TABLE s SWITCH TO erp.[dbo].[T] PARTITION 2 | true | true
          alter table s switch to[t]; | true | true
          ALTER TABLE t ADD switch int | false | false
          """)
  void aSwitchIsFoundWithItsDirection(String sql, boolean switches, boolean isInward) {
    assertThat(history(sql).switchesPartition(), is(switches));
    assertThat(history(sql).switchesInto("t"), is(isInward));
  }
}
