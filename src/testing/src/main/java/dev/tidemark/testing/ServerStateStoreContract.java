package dev.tidemark.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.state.StateStore;
import dev.tidemark.state.testing.StateStoreContract;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a store on a server owes as well. */
public abstract class ServerStateStoreContract extends StateStoreContract {
  protected abstract int port();

  protected abstract StateStore open(int port, String project);

  /** Text that only the request which commits the record of {@code a} holds. */
  protected abstract String commitRequest();

  @Override
  protected StateStore open() {
    return open(port(), "p");
  }

  @Test
  void aSwapWhoseAnswerIsLostIsAppliedOnceAndKnownAsOurs() throws IOException {
    try (LossyProxy proxy = new LossyProxy(port());
        StateStore store = open(proxy.port(), "p")) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      StateStore.Update update = next(store.read("a"), 2);
      proxy.loseAnswerTo(commitRequest());

      assertThat(store.compareAndSet(List.of(update)), is(true));

      assertThat(proxy.hasLostIt(), is(true));
      assertThat(store.read("a"), is(update.next()));
      assertThat(store.history("a"), hasSize(2));
      assertThat(
          "the same write by someone else is not ours",
          store.compareAndSet(List.of(update)),
          is(false));
    }
  }

  @Test
  void projectsShareAServerButNotRecordsOrLeases() {
    try (StateStore store = open();
        StateStore other = open(port(), "q/..")) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      StateStore.Lease lease = store.lease("a", "p");

      other.lease("a", "q").close();

      assertThat(other.list(), is(empty()));
      lease.close();
    }
  }
}
