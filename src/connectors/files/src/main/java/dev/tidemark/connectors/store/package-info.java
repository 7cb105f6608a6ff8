/**
 * Implements {@code FileStore} for object stores. The S3 and Cloud Storage connectors each supply
 * an {@code ObjectClient}.
 */
package dev.tidemark.connectors.store;
