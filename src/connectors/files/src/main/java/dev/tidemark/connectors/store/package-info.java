/**
 * Where files are kept: a file system or an object store, behind one interface. Sources, sinks and
 * scratch all go through it.
 */
package dev.tidemark.connectors.store;
