/**
 * SQL Server and Azure SQL, as a source and as a sink. Rows are read through JDBC, staged by bulk
 * copy and published with MERGE.
 */
package dev.tidemark.connectors.sqlserver;
