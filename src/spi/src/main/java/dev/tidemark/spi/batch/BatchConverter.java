package dev.tidemark.spi.batch;

import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;

/** Gives batches other column types. A value that would change is an error. */
public final class BatchConverter {
  private final Batch converted;
  private final String fix;

  /** {@code fix} is what to tell the user about a value that does not fit. */
  public BatchConverter(Schema target, String fix) {
    converted = new Batch(target);
    this.fix = fix;
  }

  /** The same rows in the target's types, valid until the next call. */
  public Batch apply(Batch batch) {
    Schema target = converted.schema();
    List<Vector> vectors = new ArrayList<>();
    for (int i = 0; i < target.size(); i++) {
      Vector from = batch.vector(i);
      Vector to = converted.vector(i);
      try {
        vectors.add(from.type().equals(to.type()) ? from : convert(from, to));
      } catch (ValueException e) {
        throw e.in(target.get(i).name(), fix);
      }
    }
    return new Batch(target, vectors);
  }

  private static Vector convert(Vector from, Vector to) {
    to.clear();
    for (int row = 0; row < from.size(); row++) {
      if (from.isNull(row)) {
        to.addNull();
      } else {
        ValueParser.add(to, ValueFormatter.of(from, row));
      }
    }
    return to;
  }
}
