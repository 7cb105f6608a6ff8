package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table map event, which describes the columns of the row events after it.
 *
 * @param layout the types and metadata of the columns, which are parsed only for tracked tables
 */
record TableMap(long id, String schema, String table, ByteBuffer layout) {
  static TableMap read(ByteBuffer body) {
    long id = BinlogBytes.littleEndian(body, 6);
    body.getShort();
    String schema = name(body);
    return new TableMap(id, schema, name(body), body.slice().order(ByteOrder.LITTLE_ENDIAN));
  }

  private static String name(ByteBuffer body) {
    String name = BinlogBytes.text(body, Byte.toUnsignedInt(body.get()));
    body.get();
    return name;
  }

  /** Parses the layout. Returns nothing if a column has a type that cannot be read. */
  Optional<TableMapMetadata> readLayout(ServerValueFormatter server) {
    ByteBuffer in = layout.duplicate();
    byte[] types = BinlogBytes.bytes(in, BinlogBytes.packedInt(in));
    BinlogBytes.packedInt(in);
    List<BinlogColumnFormat> formats = new ArrayList<>();
    for (byte type : types) {
      Optional<BinlogColumnFormat> format = BinlogColumnFormat.read(Byte.toUnsignedInt(type), in);
      if (format.isEmpty()) {
        return Optional.empty();
      }
      formats.add(format.get());
    }
    // A bit for each column says whether it can be NULL.
    BinlogBytes.bytes(in, (types.length + 7) / Byte.SIZE);
    return Optional.of(new TableMapMetadata(formats, in, server));
  }
}
