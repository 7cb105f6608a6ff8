package dev.tidemark.connectors.text;

import java.util.List;

/**
 * Describes where the table is in a CSV file. Splits store it as JSON.
 *
 * @param spaced whether spaces after a delimiter are part of the delimiter
 * @param columns empty if the file has no table
 * @param headerLine 0 if there is no header
 * @param firstLine the line on which the rows start
 * @param fields the fields in each row, which outnumber the columns if rows end with a delimiter
 * @param titles how many lines above the header were skipped without {@code skip_rows}
 */
record CsvLayout(
    char delimiter,
    boolean spaced,
    List<String> columns,
    long headerLine,
    long firstLine,
    int fields,
    long titles) {

  /** The name of a column that the header does not name. */
  static String unnamed(int position) {
    return "column" + position;
  }
}
