package dev.tidemark.connectors.jdbc;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * How the rows of one commit are divided into <em>shards</em>. It is stored in the ledger, so that
 * a later run finishes the commit with the same shards, whatever its settings are.
 *
 * @param keys the staged columns whose values choose a row's shard; none for an append
 */
record ShardLayout(int shards, List<String> keys) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A prime, so that keys which all rise by the same step still spread over the shards. */
  private static final int SPREAD = 1021;

  /** Kinds whose equal values are always spelled alike, apart from the case and padding of text. */
  private static final Set<TypeKind> HASHED =
      EnumSet.of(
          TypeKind.SMALLINT,
          TypeKind.INTEGER,
          TypeKind.BIGINT,
          TypeKind.DECIMAL,
          TypeKind.TEXT,
          TypeKind.UUID,
          TypeKind.BINARY,
          TypeKind.DATE,
          TypeKind.TIMESTAMP,
          TypeKind.TIMESTAMPTZ);

  /** Empty if the load must be one transaction, because some step of it needs all of its rows. */
  static Optional<ShardLayout> choose(TargetSchemaUpdater target, long rows) {
    SinkLoad load = target.load();
    int shards = (int) Math.min(rows, ShardableStage.connections(target.write()));
    boolean removesOtherRows =
        load.empties()
            || load.reload() != null
            || (load.tracking() != null && load.tracking().sweeps());
    if (shards < 2 || removesOtherRows || load.keepsHistory() || !target.exists()) {
      return Optional.empty();
    }
    List<String> keys =
        target.columns().stream()
            .filter(column -> load.key().columns().contains(column.staged()))
            .filter(key -> HASHED.contains(TargetColumn.stagedKind(key.staged(), target.table())))
            .filter(key -> !target.table().matchesLoosely(key))
            .map(key -> key.staged().name())
            .toList();
    return load.merge() != null && keys.isEmpty()
        ? Optional.empty()
        : Optional.of(new ShardLayout(shards, keys));
  }

  /** Returns SQL for the shard of a staged row. A NULL key has one too, where it is refused. */
  String shardOfRow(SinkLoad load, TargetTable table, ShardableStage stage) {
    if (keys.isEmpty()) {
      return Identifiers.quote(StagingArea.TAG) + " % " + shards;
    }
    StringJoiner sum = new StringJoiner(" + ", "(", ") % " + shards);
    for (String key : keys) {
      TypeKind kind = TargetColumn.stagedKind(load.staged().get(load.staged().indexOf(key)), table);
      String name = Identifiers.quote(key);
      String number = kind.isInteger() ? name : stage.hash(name, kind == TypeKind.TEXT);
      sum.add("COALESCE(ABS(" + number + " % " + SPREAD + "), 0)");
    }
    return sum.toString();
  }

  String toJson() {
    return JSON.valueToTree(this).toString();
  }

  static ShardLayout fromJson(String json) {
    try {
      return JSON.readValue(json, ShardLayout.class);
    } catch (JsonProcessingException e) {
      throw new TidemarkException(
              ErrorCode.UNREADABLE_STATE,
              "a shard's row in tidemark_commits is damaged, or was written by a later release",
              "upgrade Tidemark, or restore that table")
          .because(e);
    }
  }
}
