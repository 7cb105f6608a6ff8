package dev.tidemark.connectors.sqlserver;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerErrorsTest {
  @ParameterizedTest
  @CsvSource({
    "40613, db.example, 75",
    "615, db.example, 75",
    "926, db.example, 75",
    "4060, erp.database.windows.net, 75",
    "4060, db.example, 0",
    "18456, erp.database.windows.net, 0"
  })
  void loginsGoOnForOverAMinuteOnlyWhileTheDatabaseMayComeUp(int error, String host, long seconds) {
    SQLException failure = new SQLException("failed", "S0001", error);
    assertThat(
        IntStream.rangeClosed(1, 20)
            .mapToObj(attempt -> SqlServerErrors.pauseAfterLogin(failure, host, attempt))
            .flatMap(Optional::stream)
            .mapToLong(Duration::toSeconds)
            .sum(),
        is(seconds));
  }

  @Test
  void aDeniedPermissionOnATableIsGrantedByName() {
    String message =
        "The DELETE permission was denied on the object 'a\"b', database 'mart', schema 'sales'.";
    assertThat(
        SqlServerErrors.fixForStatement(new SQLException(message, "S0005", 229), "loader"),
        is(
            Optional.of(
                "have an administrator run GRANT DELETE ON \"sales\".\"a\"\"b\" TO \"loader\"")));
  }
}
