/** Local files, staged files and encoding detection, for both the engine and the connectors. */
@NullMarked
package dev.tidemark.io;

import org.jspecify.annotations.NullMarked;
