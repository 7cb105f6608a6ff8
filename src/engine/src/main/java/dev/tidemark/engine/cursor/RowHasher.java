package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** Computes the hash in a row's fingerprint. Hashes are stored, so this must never change. */
public final class RowHasher {
  private static final int HASH_BYTES = 12;

  private final int[] columns;
  private final MessageDigest digest = Identifiers.sha256();
  private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);

  public RowHasher(Schema schema, Collection<String> names) {
    columns = names.stream().sorted().mapToInt(schema::indexOf).toArray();
  }

  /** Returns each column's name and type. Hashes are comparable only if these are equal. */
  static Map<String, String> columnsOf(Schema schema) {
    Map<String, String> types = new TreeMap<>();
    for (Column column : schema.columns()) {
      boolean isWire = column.kind() == TypeKind.WIRE;
      types.put(
          column.name(),
          isWire ? "wire " + requireNonNull(column.nativeType()).sql() : column.type().toString());
    }
    return types;
  }

  public String hash(Batch batch, int row) {
    for (int column : columns) {
      add(batch.vector(column), row);
    }
    return HexFormat.of().formatHex(digest.digest(), 0, HASH_BYTES);
  }

  private void add(Vector vector, int row) {
    digest.update((byte) (vector.isNull(row) ? 0 : 1));
    if (vector.isNull(row)) {
      return;
    }
    boolean fixed = vector.type().fitsLong();
    digest.update(number.clear().putLong(fixed ? vector.getLong(row) : vector.length(row)).flip());
    if (vector.type().kind() == TypeKind.LIST) {
      for (int i = 0; i < vector.length(row); i++) {
        add(vector.items(), vector.start(row) + i);
      }
    } else if (!fixed) {
      digest.update(vector.data(), vector.start(row), vector.length(row));
    }
  }
}
