package dev.tidemark.engine.query;

/** The cheapest way to run a query that gives the answer it would give over the whole slice. */
public enum QueryRoute {
  /** A list of columns, which needs no engine. */
  PLAIN("a column list"),
  /** Each row stands alone, so every split runs the query by itself. */
  ROW_WISE("row-wise SQL on each split"),
  /** The sources are staged, and the query runs once. */
  WHOLE("SQL over the whole slice, on a single worker");

  private final String description;

  QueryRoute(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}
