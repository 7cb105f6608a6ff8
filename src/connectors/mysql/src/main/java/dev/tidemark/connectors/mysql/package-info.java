/**
 * MySQL and MariaDB, through MariaDB's driver. Reads stream, and writes go through a stage table.
 */
package dev.tidemark.connectors.mysql;
