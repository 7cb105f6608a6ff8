package dev.tidemark.connectors.text;

import java.util.List;

/**
 * Where the table is in a CSV file.
 *
 * @param spaced whether spaces that follow a delimiter belong to it
 * @param columns none if the file has no table
 * @param headerLine 0 if there is no header
 * @param firstLine where the rows start
 * @param fields how many each row has: more than the columns, if rows end with a delimiter
 * @param titles how many lines above the header were passed over unasked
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
