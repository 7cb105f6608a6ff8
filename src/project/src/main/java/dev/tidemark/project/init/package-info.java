/**
 * Writes a project that copies a whole database. A URL becomes a connection, and the tables become
 * a mirror, or one pipeline each.
 */
package dev.tidemark.project.init;
