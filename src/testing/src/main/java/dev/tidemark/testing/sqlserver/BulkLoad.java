package dev.tidemark.testing.sqlserver;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An INSERT BULK, whose rows come in the next message. */
record BulkLoad(StoredTable table, List<Integer> columns, List<SqlType> declared) {
  static Step parse(Tokens in) {
    ObjectName name = in.objectName();
    List<Map.Entry<String, SqlType>> columns =
        in.enclosedList(() -> Map.entry(in.name(), new Definitions(in).collatedType()));
    if (in.accept("WITH")) {
      in.enclosedList(
          () ->
              in.acceptAny("TABLOCK", "KEEP_NULLS", "CHECK_CONSTRAINTS")
                  .orElseThrow(in::unexpected));
    }
    return frame -> {
      StoredTable table = frame.backend.catalog.table(name);
      frame.backend.bulk =
          new BulkLoad(
              table,
              columns.stream().map(column -> table.position(column.getKey())).toList(),
              columns.stream().map(Map.Entry::getValue).toList());
    };
  }

  void receive(ByteBuffer message, Frame frame) {
    List<SqlType> types = new ArrayList<>();
    for (int count = message.position(1).getShort(); types.size() < count; ) {
      SqlType type = Decoder.type(message.position(message.position() + 6));
      Decoder.text(message, message.get() & 0xFF);
      SqlType promised = declared.get(types.size());
      if (!type.name().equals(promised.name())
          || type.size() != promised.size()
          || type.scale() != promised.scale()) {
        throw new SqlError(
            4816, "Invalid column type from bcp client for colid " + (types.size() + 1) + ".");
      }
      new Cast(type, table.fields().get(columns.get(types.size())).type(), 0).requireImplicit();
      types.add(type);
    }
    RowWriter writer = new RowWriter(frame, table);
    frame.counted(
        0xF0,
        frame.backend.atomically(
            () -> {
              long rows = 0;
              for (; message.get() == (byte) Reply.ROW; rows++) {
                List<@Nullable Object> row = new ArrayList<>();
                types.forEach(type -> row.add(Decoder.value(message, type)));
                writer.insert(columns, types, row);
              }
              return rows;
            }));
  }
}
