/** Files on a disk or in a bucket, behind one interface. */
@NullMarked
package dev.tidemark.spi.file;

import org.jspecify.annotations.NullMarked;
