/**
 * Files on a local disk. A source is the files under a path; a sink is a folder, with a marker file
 * as its ledger.
 */
@NullMarked
package dev.tidemark.connectors.files;

import org.jspecify.annotations.NullMarked;
