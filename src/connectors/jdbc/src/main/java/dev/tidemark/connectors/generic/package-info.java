/**
 * The {@code jdbc} connector, for any database that has a JDBC 4.2 driver and accepts standard SQL.
 * The connector learns about the database from the driver's metadata.
 */
package dev.tidemark.connectors.generic;
