package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Warns, for one pass, of DDL that has changed the values of a follower's columns. */
final class ColumnChangeDetector {
  private static final String INVALID_TEXT = "22P02";
  private static final int SAMPLE_VALUES = 1000;
  private static final int SAMPLE_VALUE_BYTES = 2000;

  private final CapturedTable table;
  private final ChangeConsumer follower;
  private final TableCheckpoint then;
  private final TableCheckpoint now;
  private final Set<String> warned = new HashSet<>();

  /**
   * Logged values of the columns whose enum has new labels. A label that was added, used and
   * renamed since the mark shows only as a value that the type no longer has.
   */
  private final Map<TableCheckpoint.Attribute, Set<String>> samples = new HashMap<>();

  ColumnChangeDetector(
      CapturedTable table, ChangeConsumer follower, TableCheckpoint then, TableCheckpoint now) {
    this.table = table;
    this.follower = follower;
    this.then = then;
    this.now = now;
  }

  /** Does the checks that the log has no part in. */
  void start(TableRewriteDetector storage) {
    for (TableCheckpoint.Attribute column : columns()) {
      TableCheckpoint.Attribute old = then.column(column.number()).orElse(null);
      UserTypes.Definition definition = old == null ? null : old.definition();
      if (old == null) {
        checkNew(column, storage);
      } else if (!TableRewriteDetector.isSameFamily(old.type(), column.type())
          && !Objects.equals(old.xid(), column.xid())) {
        warnOfType(column);
      } else if (definition != null && table.userTypes().hasChanged(column.number(), definition)) {
        warnOfDefinition(column);
      } else if (definition != null && !definition.equals(column.definition())) {
        samples.put(column, new HashSet<>());
      }
    }
  }

  private List<TableCheckpoint.Attribute> columns() {
    return follower.columns().names().stream().flatMap(name -> now.column(name).stream()).toList();
  }

  /** A constant default is kept in the catalog, and any other is written by a rewrite. */
  private void checkNew(TableCheckpoint.Attribute column, TableRewriteDetector storage) {
    String isFilled =
        "SELECT 1 FROM pg_attribute WHERE attrelid IN ("
            + table.family()
            + ") AND attname = "
            + Identifiers.literal(column.name())
            + (storage.hasReplacedFiles()
                ? " AND (atthasmissing OR atthasdef OR attidentity <> '')"
                : " AND atthasmissing");
    if (table.session().hasRows(isFilled)) {
      warn(column, "was added with a value for the older rows, which is not in the log");
    }
  }

  /** A column's decoder, which also takes samples if they are wanted. */
  PostgresTextDecoder sampling(String name, PostgresTextDecoder decoder) {
    Set<String> sample = now.column(name).map(samples::get).orElse(null);
    if (sample == null) {
      return decoder;
    }
    return (into, bytes, start, length) -> {
      if (sample.size() < SAMPLE_VALUES && length <= SAMPLE_VALUE_BYTES) {
        sample.add(new String(bytes, start, length, UTF_8));
      }
      decoder.add(into, bytes, start, length);
    };
  }

  /** Does the other checks, once the log has been read. */
  void finish(TableRewriteDetector storage) {
    for (TableCheckpoint.Attribute column : columns()) {
      TableCheckpoint.Attribute old = then.column(column.number()).orElse(null);
      if (old == null || !storage.wasRecomputed(old, column)) {
        continue;
      }
      if (old.type().equals(column.type())) {
        warn(
            column,
            "was rewritten by ALTER TABLE, and what that did to its values is not in the log");
      } else {
        warnOfType(column);
      }
    }
    samples.forEach(this::checkSample);
    if (warned.isEmpty()) {
      storage
          .doubtfulPart()
          .ifPresent(
              part ->
                  remark(
                      part + " was rewritten, and whether that changed any row is not in the log"));
    }
  }

  private void checkSample(TableCheckpoint.Attribute column, Set<String> values) {
    if (values.isEmpty()) {
      return;
    }
    String array = "ARRAY[" + Strings.list(values, Identifiers::literal) + "]";
    try {
      table.session().rows("SELECT count(v::" + column.type() + ") FROM unnest(" + array + ") v");
    } catch (TidemarkException e) {
      if (e.problem().code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      // Other failures, such as a domain's newer constraint, say nothing about labels.
      if (PostgresSlot.hasState(e, INVALID_TEXT)) {
        warnOfDefinition(column);
      }
    }
  }

  private void warnOfType(TableCheckpoint.Attribute column) {
    if (warned.add(column.name())) {
      follower.warn(ChangeLogSupport.retyped(table.read(), column.name()));
    }
  }

  private void warnOfDefinition(TableCheckpoint.Attribute column) {
    warn(
        column,
        "has a type in which a label was renamed or the fields were changed, so rows that were"
            + " loaded before keep their old values");
  }

  private void warn(TableCheckpoint.Attribute column, String what) {
    if (warned.add(column.name())) {
      remark("column " + Problem.quote(column.name()) + " of " + table.read().key() + " " + what);
    }
  }

  private void remark(String what) {
    follower.warn(
        ChangeLogSupport.notInLog(table.read(), "column", what, ChangeLogSupport.REPAIR_FIX));
  }
}
