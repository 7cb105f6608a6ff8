/**
 * Reads {@code mirrors.yml}, lists each mirror's source, and chooses how each table is copied. The
 * loader then makes an ordinary pipeline of each table.
 */
package dev.tidemark.project.mirror;
