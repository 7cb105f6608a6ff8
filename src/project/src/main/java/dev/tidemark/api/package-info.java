/**
 * The Java API, which does from a program what the command line does. Start at {@link
 * dev.tidemark.api.Tidemark}.
 */
@NullMarked
package dev.tidemark.api;

import org.jspecify.annotations.NullMarked;
