package dev.tidemark.connectors.jdbc;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;

/** Reads and writes the versioned JSON that a connector stores with a log position. */
public final class CheckpointJson {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private CheckpointJson() {}

  public static String write(Record context) {
    ObjectNode fields = JSON.valueToTree(context);
    return JSON.createObjectNode().put("format", FORMAT).setAll(fields).toString();
  }

  public static <T extends Record> T read(LogCheckpoint checkpoint, Class<T> type) {
    try {
      if (JSON.readTree(checkpoint.context()) instanceof ObjectNode fields
          && fields.path("format").asInt() == FORMAT) {
        return JSON.treeToValue(fields.without("format"), type);
      }
      throw unreadable();
    } catch (JsonProcessingException e) {
      throw unreadable().because(e);
    }
  }

  private static TidemarkException unreadable() {
    return new TidemarkException(
        ErrorCode.UNREADABLE_STATE,
        "the stored position in the log is damaged, or was written by a later release",
        "upgrade Tidemark, or run with --full-refresh");
  }
}
