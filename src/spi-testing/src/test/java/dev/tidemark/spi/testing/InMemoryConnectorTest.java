package dev.tidemark.spi.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InMemoryConnectorTest extends ConnectorContract {
  private static final SinkLoad.Merge BY_KEY =
      new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  private final InMemoryDatabase database = new InMemoryDatabase();

  @Override
  protected String connection() {
    return database.settings();
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @Test
  void aMergeCountsOnlyRealChangesAndTheLastRowOfAKeyWins() {
    assertThat(commit(BY_KEY, false, "1|x", "1|a", "2|b", "3|NULL"), is(new RowCounts(3, 0, 0, 1)));
    assertThat(
        commit(BY_KEY, false, "1|a", "2|NULL", "3|NULL", "4|d"), is(new RowCounts(1, 1, 0, 0)));
    assertThat(database.rows("t"), contains("1|a", "2|NULL", "3|NULL", "4|d"));
  }

  @Test
  void aMergeCanKeepARowThatOutranksTheNewOne() {
    SinkLoad.Merge ranked = new SinkLoad.Merge(List.of("c0"), List.of("c1"), false, true);
    commit(ranked, false, "1|m", "2|m", "3|m", "4|NULL");
    commit(ranked, false, "1|a", "2|z", "3|NULL", "4|a");
    assertThat(database.rows("t"), contains("1|m", "2|z", "3|m", "4|a"));
  }

  @Test
  void aTransactionIsListedAsOpenAndItsRowsAreHiddenUntilItCommits() {
    database.createTable("t", PAIRS, "c0");
    database.begin().put("t", "1|a", "2|a").commit();
    database.begin().truncate("t").rollback();
    InMemoryDatabase.Transaction open = database.begin().put("t", "1|b", "3|a").delete("t", "2");
    try (Source source = specs.source("")) {
      assertThat(source.openTransactions(), hasSize(1));
      assertThat(contents(""), contains("1|a", "2|a"));
      open.commit();
      assertThat(source.openTransactions(), is(empty()));
      assertThat(contents(""), contains("1|b", "3|a"));
    }
  }

  @Test
  void aTargetThatWasEmptiedHasNoLastCommit() {
    commit(null, false, "1|a");
    database.begin().truncate("t").commit();
    assertThat(sink.ledger(), is(new SinkLedger(1, null, "{}", RowCounts.NONE)));
  }
}
