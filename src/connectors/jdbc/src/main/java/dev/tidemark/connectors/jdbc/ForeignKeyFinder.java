package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Matches the foreign keys of a database to the sinks that write its tables. */
final class ForeignKeyFinder {
  private ForeignKeyFinder() {}

  static List<SupportsForeignKeys.ForeignKey> between(List<TargetConnection> targets) {
    List<ForeignKeyCatalog.Key> keys =
        targets.get(0).table().foreignKeys().map(ForeignKeyCatalog::keys).orElse(List.of());
    Map<TableName, EntityKey> sinks = new HashMap<>();
    if (!keys.isEmpty()) {
      targets.forEach(
          target ->
              sinks.put(
                  target.table().foreignKeys().orElseThrow().ownName(), target.write().key()));
    }
    List<SupportsForeignKeys.ForeignKey> found = new ArrayList<>();
    for (ForeignKeyCatalog.Key key : keys) {
      EntityKey child = sinks.get(key.child());
      EntityKey parent = sinks.get(key.parent());
      if (child != null && parent != null) {
        found.add(
            new SupportsForeignKeys.ForeignKey(
                child, parent, key.deferrable(), key.deferStatement()));
      }
    }
    return found;
  }
}
