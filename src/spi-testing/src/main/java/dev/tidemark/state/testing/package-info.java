/**
 * The tests that every state store inherits. Unlike the connectors' tests, they are not public API.
 */
@NullMarked
package dev.tidemark.state.testing;

import org.jspecify.annotations.NullMarked;
