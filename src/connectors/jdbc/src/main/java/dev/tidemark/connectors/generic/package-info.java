/**
 * The {@code jdbc} connector, for any database that has a JDBC 4.2 driver and speaks standard SQL.
 * What it needs to know of one, it asks the driver.
 */
package dev.tidemark.connectors.generic;
