/** The checked settings of a connection, a read and a write, as plain records. */
@NullMarked
package dev.tidemark.spi.spec;

import org.jspecify.annotations.NullMarked;
