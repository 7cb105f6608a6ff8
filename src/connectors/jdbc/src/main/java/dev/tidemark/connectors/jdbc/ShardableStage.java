package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.WriteSpec;

/** A stage that is a table of the target's server, so that several connections can read it. */
public interface ShardableStage extends StagingArea {
  Option<Integer> PUBLISH_CONNECTIONS =
      Option.of(
              "publish_connections",
              OptionType.number(1, 64),
              "How many transactions publish a `merge` or an `append` at once. Above 1, readers can"
                  + " see a part of a commit.")
          .orElse(1);

  /** How many transactions a sink may publish in, given its connection's limit. */
  static int connections(WriteSpec write) {
    return Math.min(
        write.options().get(PUBLISH_CONNECTIONS),
        write.connection().options().get(ConnectionSpec.MAX_CONCURRENCY));
  }

  /** The name of a load's stage table, with no schema and no quotes. */
  String simpleName(SinkLoad load);

  /** The SQL name of a load's stage table. */
  String name(SinkLoad load);

  /**
   * Returns SQL for a whole number, not below 0, that depends only on a value. The number must be
   * the same in every session.
   *
   * @param isText whether to ignore case and trailing spaces, as a target's key may do
   */
  String hash(String value, boolean isText);

  /** Makes sure that a load's staged rows survive a crash of the server. */
  default void makeDurable(SinkLoad load) {}

  /**
   * Keeps this connection's merge off the rows of other shards, if it would lock all that it scans.
   */
  default void lockOnlyMatchedRows(SinkLoad load) {}

  /** Checks now the constraints that the open transaction would otherwise check as it commits. */
  default void checkDeferredConstraints() {}
}
