package dev.tidemark.spi;

import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;

/** A connector that can publish several tables of one connection in one transaction. */
public interface SupportsForeignKeys {
  /**
   * A foreign key between two targets, which may be the same.
   *
   * @param deferrable whether {@link #publishTogether} checks it only after all rows are written
   * @param deferStatement SQL after which the key no longer stops a cycle from being loaded
   */
  record ForeignKey(EntityKey child, EntityKey parent, boolean deferrable, String deferStatement) {}

  /** The arguments of {@link Sink#publish} for one sink. */
  record Delivery(WriteSpec write, SinkLoad load, List<StagingReceipt> receipts, String position) {}

  /** Lists the foreign keys between these targets of one connection, and changes nothing. */
  List<ForeignKey> foreignKeys(List<WriteSpec> writes);

  /**
   * Does what {@link Sink#publish} does, for all of the sinks or for none. Rows are inserted in the
   * given order, which has parents first, and deleted in the opposite order.
   *
   * @return the counts of each delivery
   */
  List<RowCounts> publishTogether(List<Delivery> deliveries);
}
