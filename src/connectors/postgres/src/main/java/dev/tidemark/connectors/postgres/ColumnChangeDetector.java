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

/** Warns of DDL that changed a consumer's column values, during one pass over the log. */
final class ColumnChangeDetector {
  private static final String INVALID_TEXT = "22P02";
  private static final int SAMPLE_VALUES = 1000;
  private static final int SAMPLE_VALUE_BYTES = 2000;

  private final CapturedTable table;
  private final ChangeConsumer consumer;
  private final TableCheckpoint previous;
  private final TableCheckpoint current;
  private final Set<String> warned = new HashSet<>();

  /**
   * Samples of logged values, for columns whose enum has new labels. If a label was added, used and
   * renamed since the checkpoint, the only evidence is a value that the type no longer has.
   */
  private final Map<TableCheckpoint.Attribute, Set<String>> samples = new HashMap<>();

  ColumnChangeDetector(
      CapturedTable table,
      ChangeConsumer consumer,
      TableCheckpoint previous,
      TableCheckpoint current) {
    this.table = table;
    this.consumer = consumer;
    this.previous = previous;
    this.current = current;
  }

  /** Runs the checks that do not depend on the log. */
  void start(TableRewriteDetector rewrites) {
    for (TableCheckpoint.Attribute column : columns()) {
      TableCheckpoint.Attribute old = previous.column(column.number()).orElse(null);
      UserTypes.Definition definition = old == null ? null : old.definition();
      if (old == null) {
        checkNew(column, rewrites);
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
    return consumer.columns().names().stream()
        .flatMap(name -> current.column(name).stream())
        .toList();
  }

  /** A constant default is stored in the catalog. Any other default rewrites the table. */
  private void checkNew(TableCheckpoint.Attribute column, TableRewriteDetector rewrites) {
    String isFilled =
        "SELECT 1 FROM pg_attribute WHERE attrelid IN ("
            + table.familyQuery()
            + ") AND attname = "
            + Identifiers.literal(column.name())
            + (rewrites.hasReplacedFiles()
                ? " AND (atthasmissing OR atthasdef OR attidentity <> '')"
                : " AND atthasmissing");
    if (table.session().hasRows(isFilled)) {
      warn(column, "was added with a value for the older rows, which is not in the log");
    }
  }

  /** Wraps a column's decoder so that it collects samples, if that column needs them. */
  PostgresTextDecoder sampling(String name, PostgresTextDecoder decoder) {
    Set<String> sample = current.column(name).map(samples::get).orElse(null);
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

  /** Runs the remaining checks, after the log has been read. */
  void finish(TableRewriteDetector rewrites) {
    for (TableCheckpoint.Attribute column : columns()) {
      TableCheckpoint.Attribute old = previous.column(column.number()).orElse(null);
      if (old == null || !rewrites.wasRecomputed(old, column)) {
        continue;
      }
      if (old.type().equals(column.type())) {
        warn(
            column,
            "was rewritten by ALTER TABLE, and the log does not show whether its values changed");
      } else {
        warnOfType(column);
      }
    }
    samples.forEach(this::checkSample);
    if (warned.isEmpty()) {
      rewrites
          .doubtfulPart()
          .ifPresent(
              part ->
                  report(
                      part + " was rewritten, and the log does not show whether any row changed"));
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
      consumer.warn(ChangeLogSupport.typeChangeWarning(table.read(), column.name()));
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
      report("column " + Problem.quote(column.name()) + " of " + table.read().key() + " " + what);
    }
  }

  private void report(String what) {
    consumer.warn(
        ChangeLogSupport.notInLog(table.read(), "column", what, ChangeLogSupport.REPAIR_FIX));
  }
}
