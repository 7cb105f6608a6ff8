/** The launcher's side: leases, recovery, one job after another, and edits of state. */
@NullMarked
package dev.tidemark.engine.run;

import org.jspecify.annotations.NullMarked;
