/** The launcher: takes leases, recovers commits, submits jobs, and edits state. */
@NullMarked
package dev.tidemark.engine.run;

import org.jspecify.annotations.NullMarked;
