/**
 * The commit protocol: record an intent, publish each sink, then swap the intent for the watermark.
 */
@NullMarked
package dev.tidemark.engine.commit;

import org.jspecify.annotations.NullMarked;
