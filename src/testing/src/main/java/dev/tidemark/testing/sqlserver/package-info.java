/**
 * SQL Server for tests: a live one if the environment names it, or else a stand-in. The stand-in
 * speaks TDS to the real driver, parses T-SQL strictly, and leaves storage and joins to H2.
 */
package dev.tidemark.testing.sqlserver;
