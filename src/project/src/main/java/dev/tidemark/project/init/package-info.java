/**
 * Writes a project that mirrors a whole database. A URL becomes a connection, and each table a
 * pipeline.
 */
package dev.tidemark.project.init;
