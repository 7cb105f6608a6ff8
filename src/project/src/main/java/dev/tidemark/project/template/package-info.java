/**
 * The {@code {{ name(arguments) }}} calls in a pipeline's SQL file. This package parses them; the
 * project gives them meaning.
 */
@NullMarked
package dev.tidemark.project.template;

import org.jspecify.annotations.NullMarked;
