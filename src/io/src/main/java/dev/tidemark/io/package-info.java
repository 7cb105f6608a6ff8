/** Files on this machine, and staged files, for both the engine and the connectors. */
@NullMarked
package dev.tidemark.io;

import org.jspecify.annotations.NullMarked;
