package dev.tidemark.sql;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.WatermarkBounds;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The comparisons of a cursor with {@code watermark()} in a pipeline's SQL.
 *
 * @param place the line of the first comparison
 */
public record SqlWatermarkBounds(String column, List<Comparison> comparisons, FileLine place)
    implements WatermarkBounds {
  /** The column that stands for the watermark in a comparison's value. */
  static final String WATERMARK = "tidemark_watermark";

  /** {@code column operator value}, where the operator is one of {@code > >= < <=}. */
  public record Comparison(String operator, String value) implements Serializable {
    boolean isFloor() {
      return operator.startsWith(">");
    }
  }

  @Override
  public boolean hasCeiling() {
    return comparisons.stream().anyMatch(comparison -> !comparison.isFloor());
  }

  /** Whether two pipelines ask for the same rows. */
  public boolean sameAs(SqlWatermarkBounds other) {
    return column.equalsIgnoreCase(other.column)
        && Set.copyOf(comparisons).equals(Set.copyOf(other.comparisons));
  }

  @Override
  public Interval evaluate(CursorType type, @Nullable CursorValue watermark) {
    if (comparisons.equals(List.of(new Comparison(">", WATERMARK)))) {
      return Interval.above(watermark);
    }
    CursorValue zero = new CursorValue(type, BigDecimal.ZERO);
    String typed =
        watermark == null
            ? "CASE WHEN false THEN " + DuckDbSession.literal(zero) + " END"
            : DuckDbSession.literal(watermark);
    Interval admitted = Interval.ALL;
    try (DuckDbSession duck = DuckDbSession.inMemory(1, null)) {
      for (Comparison comparison : comparisons) {
        String select = "SELECT CAST((" + comparison.value() + ") AS VARCHAR)";
        String text =
            duck.rows(select + " FROM (SELECT " + typed + " AS " + WATERMARK + ")").get(0).get(0);
        if (!text.isEmpty()) {
          admitted = admitted.and(interval(comparison, type, text, watermark));
        }
      }
    } catch (SQLException e) {
      throw unusable(type, DuckDbSession.reason(e));
    } catch (ValueException e) {
      throw unusable(type, "it gives " + e.getMessage());
    }
    return admitted;
  }

  private static Interval interval(
      Comparison comparison, CursorType type, String text, @Nullable CursorValue watermark) {
    CursorValue value = type.parse(text);
    // DuckDB drops the digits of a watermark that come after its microseconds.
    if (watermark != null
        && type.isText()
        && value.number().compareTo(watermark.number().setScale(0, RoundingMode.FLOOR)) == 0) {
      value = watermark;
    }
    // id >= 4.5 is id > 4, and day < noon is day <= that day.
    boolean rounded =
        type.isNumber()
            ? value.number().compareTo(new BigDecimal(text)) != 0
            : type == CursorType.DATE
                && !CursorType.TEXT.parse(text).equals(CursorType.TEXT.parse(value.toString()));
    Bound bound =
        new Bound(value, rounded ? !comparison.isFloor() : comparison.operator().endsWith("="));
    return comparison.isFloor() ? Interval.from(bound) : Interval.upTo(bound);
  }

  private TidemarkException unusable(CursorType type, String why) {
    String cursor = "the " + type.label() + " cursor " + Problem.quote(column);
    String what = "the bound on " + cursor + " cannot be worked out: " + why;
    return new TidemarkException(
        ErrorCode.BAD_CURSOR, what, place, "compare the cursor with a value of its own type");
  }
}
