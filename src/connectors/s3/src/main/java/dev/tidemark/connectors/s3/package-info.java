/**
 * Amazon S3, and the servers that speak its protocol. The SDK is not loaded before the first
 * request.
 */
package dev.tidemark.connectors.s3;
