/**
 * The connector for MySQL and MariaDB: streaming reads, writes through a staging table, and change
 * data capture from the binlog, which starts at {@code MySqlChangeLog}.
 */
package dev.tidemark.connectors.mysql;
