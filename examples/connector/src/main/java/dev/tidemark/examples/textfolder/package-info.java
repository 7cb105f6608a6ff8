/**
 * A small connector that keeps each table in a folder of text files. Start at {@link
 * dev.tidemark.examples.textfolder.TextFolderConnector}.
 */
@NullMarked
package dev.tidemark.examples.textfolder;

import org.jspecify.annotations.NullMarked;
