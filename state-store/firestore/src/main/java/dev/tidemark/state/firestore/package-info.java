/** State in Firestore, changed only by batches of writes with preconditions. */
@NullMarked
package dev.tidemark.state.firestore;

import org.jspecify.annotations.NullMarked;
