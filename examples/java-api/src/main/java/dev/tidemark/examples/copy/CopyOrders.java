package dev.tidemark.examples.copy;

import dev.tidemark.api.RunRequest;
import dev.tidemark.api.RunResult;
import dev.tidemark.api.Tidemark;
import java.nio.file.Path;
import java.util.Map;

/** Copies the new and changed rows of {@code orders} from {@code app.db} to {@code mart.duckdb}. */
public final class CopyOrders {
  private CopyOrders() {}

  /** Runs one load. The directory holds both databases, and Tidemark's state. */
  public static RunResult run(Path directory) {
    return Tidemark.builder("shop")
        .directory(directory)
        .connection("app", Map.of("connector", "sqlite", "path", "app.db"))
        .connection("mart", Map.of("connector", "duckdb", "path", "mart.duckdb"))
        .pipeline(
            "orders",
            """
            INSERT INTO {{ sink('mart', 'orders', strategy: 'merge') }}
            SELECT id, upper(status) AS status
            FROM {{ source('app', 'orders', sync: { mode: 'incremental', cursor: 'version' }) }}
            """)
        .build()
        .run(RunRequest.all());
  }
}
