/**
 * A project as its files describe it: connections, entities and pipelines. Loading one touches no
 * database.
 */
@NullMarked
package dev.tidemark.project;

import org.jspecify.annotations.NullMarked;
