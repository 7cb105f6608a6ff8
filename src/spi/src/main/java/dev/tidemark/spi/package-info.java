/**
 * The service provider interface, which connectors implement. Start at {@link
 * dev.tidemark.spi.ConnectorFactory}. This package and those below it are public API.
 */
@NullMarked
package dev.tidemark.spi;

import org.jspecify.annotations.NullMarked;
