package dev.tidemark.spi;

/**
 * The row-level security that applies to a read. The server leaves out the hidden rows without an
 * error, so they look as if they had been deleted.
 *
 * @param cause what filters the rows, for a message, such as "the policy 'own_rows' of
 *     public.orders"
 * @param definition any text that changes when the policies change, such as their conditions. Only
 *     its digest is stored. It must survive a restart, and should leave out names and object ids.
 * @param hidesEveryRow whether this user sees none of the rows that the table has now
 * @param fix how to let the user see every row, such as "run ALTER ROLE loader BYPASSRLS"
 * @param admitsNoRow whether every row is hidden whatever its values, as when there is no policy
 */
public record RowSecurityFilter(
    String cause, String definition, boolean hidesEveryRow, String fix, boolean admitsNoRow) {
  /** A filter that could let some row through. */
  public RowSecurityFilter(String cause, String definition, boolean hidesEveryRow, String fix) {
    this(cause, definition, hidesEveryRow, fix, false);
  }
}
