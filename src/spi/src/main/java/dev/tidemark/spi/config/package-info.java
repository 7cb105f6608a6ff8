/**
 * Settings as users write them, in YAML or in a template call. Each is declared once, as an {@link
 * dev.tidemark.spi.config.Option}.
 */
@NullMarked
package dev.tidemark.spi.config;

import org.jspecify.annotations.NullMarked;
