package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;

/** Creates a sink's table, with the constraints that its load copies from the source. */
record TargetTableCreator(JdbcSession session, TargetTable table, WriteSpec write, SinkLoad load) {
  /** With a digest, an index's name stays below every database's limit. */
  private static final int NAME_CHARACTERS = 40;

  void create(Schema columns) {
    List<String> definitions = new ArrayList<>(table.targetDefinitions(columns, load.primaryKey()));
    for (String name : load.copiedConstraints().required()) {
      definitions.set(columns.indexOf(name), definitions.get(columns.indexOf(name)) + " NOT NULL");
    }
    for (TableConstraints.Index index : load.copiedConstraints().indexes()) {
      if (canCreate(index) && isDeclared(index)) {
        definitions.add("UNIQUE (" + Identifiers.quoteAll(index.columns()) + ")");
      }
    }
    session.execute(
        table.create(table.name(), TableDefinition.withPrimaryKey(definitions, load.primaryKey())));
    table.useEnums(load.copiedConstraints().enums());
    // Such a database cannot add them in the transaction that loads the rows.
    if (table.commitsOnDdl()) {
      addIndexes();
    }
  }

  void addIndexes() {
    for (TableConstraints.Index index : load.copiedConstraints().indexes()) {
      if (canCreate(index) && !isDeclared(index)) {
        String words =
            (table.simpleName() + "_" + String.join("_", index.columns())).replaceAll("\\W", "_");
        String digest = Identifiers.digest(table.simpleName() + index).substring(0, 8);
        String name = words.substring(0, Math.min(words.length(), NAME_CHARACTERS)) + "_" + digest;
        session.execute(table.createIndex(name, index));
      }
    }
  }

  private boolean isDeclared(TableConstraints.Index index) {
    return index.unique() && table.declaresUniqueKeys();
  }

  private boolean canCreate(TableConstraints.Index index) {
    return index.columns().stream()
        .map(name -> load.staged().get(load.staged().indexOf(name)))
        .allMatch(column -> table.canIndex(table.typeOf(column, load.primaryKey())));
  }

  /** Warns of the indexes that a new table will not get. */
  List<Problem> warnings() {
    return load.copiedConstraints().indexes().stream()
        .filter(index -> !canCreate(index))
        .map(
            index ->
                new Problem(
                    ErrorCode.INDEX_NOT_COPIED,
                    write.key()
                        + " gets no index on ("
                        + String.join(", ", index.columns())
                        + "), because its database cannot index such a type",
                    write.place(),
                    "if you need one, create it yourself on a part of the value"))
        .toList();
  }
}
