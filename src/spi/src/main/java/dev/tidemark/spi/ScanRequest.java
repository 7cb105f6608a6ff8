package dev.tidemark.spi;

import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a source.
 *
 * @param columns each in the type that the source described, or else as text
 * @param range null to read every row
 */
public record ScanRequest(Schema columns, @Nullable CursorRange range) implements Serializable {}
