/**
 * Google Cloud Storage, through its JSON API. The client is not loaded before the first request.
 */
package dev.tidemark.connectors.gcs;
