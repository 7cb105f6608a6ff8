/** The Beam transforms of a job. They pass plans and receipts to each other, but never rows. */
@NullMarked
package dev.tidemark.pipelines.transform;

import org.jspecify.annotations.NullMarked;
