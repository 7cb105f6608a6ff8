/** How a run tells its user about progress, warnings and waits. */
@NullMarked
package dev.tidemark.spi.progress;

import org.jspecify.annotations.NullMarked;
