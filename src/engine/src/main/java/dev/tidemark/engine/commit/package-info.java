/** The commit protocol: record an intent, publish each sink, then store the new watermark. */
@NullMarked
package dev.tidemark.engine.commit;

import org.jspecify.annotations.NullMarked;
