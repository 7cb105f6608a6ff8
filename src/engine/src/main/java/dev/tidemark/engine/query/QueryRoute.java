package dev.tidemark.engine.query;

/** The cheapest way to run a query that gives the same result as running it on a whole slice. */
public enum QueryRoute {
  /** The query only lists columns, so it needs no SQL engine. */
  PLAIN("a column list"),
  /** Each result row depends on one input row, so each split runs the query separately. */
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
