/**
 * The tests that every connector inherits. Start at {@link
 * dev.tidemark.spi.testing.ConnectorContract}. This package is public API.
 */
@NullMarked
package dev.tidemark.spi.testing;

import org.jspecify.annotations.NullMarked;
