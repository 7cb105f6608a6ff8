package dev.tidemark.spi.spec;

/** What a connector can do, or needs, beyond reading, appending and replacing. */
public enum Capability {
  /** Its sinks match rows by key: {@code merge} and {@code scd2}, with every {@code on_delete}. */
  MERGE,
  /**
   * Its sinks can remove a range of cursor values with a load, for {@code --from} and {@code --to}.
   */
  DELETE_RANGE,
  /**
   * Its targets have a schema. A sink creates its target even for no rows, compares the columns of
   * a load with the target's, and reports no last commit if someone has emptied the target.
   */
  TARGET_SCHEMA,
  /** Its sinks may refuse rows when they publish, so they publish before the other sinks do. */
  CONSTRAINTS,
  /**
   * A sink holds a connection while it stages rows, which counts against {@code max_concurrency}.
   */
  STAGES_OVER_CONNECTION,
  /** A sink can stage the next load while another connection publishes the load before it. */
  STAGES_WHILE_PUBLISHING,
  /**
   * Its sources can {@link dev.tidemark.spi.Source#exportSnapshot}, so the launcher plans their
   * reads on a cluster too.
   */
  SHARED_SNAPSHOTS,
  /** {@code verify} can compare a target with its source, and repair it through a merge. */
  VERIFY,
  /** Its sinks hand out {@link dev.tidemark.spi.Sink#pendingTasks} for the workers to run. */
  PREPARE_TASKS,
  /** Every entity's name has a schema, as in {@code shop.orders}. There is no default schema. */
  NEEDS_SCHEMA,

  /** Its sources are files, so an incremental read with no cursor goes by their modified times. */
  READS_FILES
}
