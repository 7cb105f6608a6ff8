package dev.tidemark.spi.type;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a batch, in order. */
public record Schema(List<Column> columns) implements Serializable {
  public Schema {
    columns = columns instanceof ColumnIndex ? columns : new ColumnIndex(columns);
  }

  public static Schema of(Column... columns) {
    return new Schema(List.of(columns));
  }

  public int size() {
    return columns.size();
  }

  public Column get(int index) {
    return columns.get(index);
  }

  public List<String> names() {
    return index();
  }

  private ColumnIndex.NameList index() {
    return ((ColumnIndex) columns).names();
  }

  /** Finds a column by its exact name, or else by the only name that differs in letter case. */
  public Optional<Column> find(String name) {
    List<Column> alike = index().alike(name);
    return alike.size() == 1
        ? Optional.of(alike.get(0))
        : alike.stream().filter(c -> c.name().equals(name)).findFirst();
  }

  /** As {@link #find}, but a miss is an error that says {@code owner} has no such column. */
  public Column require(String name, String owner, @Nullable FileLine place) {
    return find(name)
        .orElseThrow(
            () ->
                new TidemarkException(
                    ErrorCode.MISSING_COLUMN,
                    owner + " has no column " + Problem.quote(name),
                    place,
                    NameSuggestions.among(name, names())));
  }

  /** The position of the column with exactly this name. */
  public int indexOf(String name) {
    int index = names().indexOf(name);
    if (index < 0) {
      throw new IllegalArgumentException("no column " + name + " in " + names());
    }
    return index;
  }

  public Schema map(UnaryOperator<Column> change) {
    return new Schema(columns.stream().map(change).toList());
  }

  public Schema filter(Predicate<Column> keep) {
    return new Schema(columns.stream().filter(keep).toList());
  }

  public Schema plus(Column column) {
    return new Schema(Stream.concat(columns.stream(), Stream.of(column)).toList());
  }

  public Schema plus(Schema more) {
    return new Schema(Stream.concat(columns.stream(), more.columns.stream()).toList());
  }

  /** Refuses two names that are one to {@code reader}, which compares them after {@code fold}. */
  public void requireDistinctNames(String reader, UnaryOperator<String> fold) {
    Map<String, String> seen = new HashMap<>();
    for (String name : names()) {
      String earlier = seen.put(fold.apply(name), name);
      if (earlier != null) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            reader
                + " cannot tell the columns "
                + Problem.quote(earlier)
                + " and "
                + Problem.quote(name)
                + " apart",
            "rename one with AS, or leave it out");
      }
    }
  }
}
