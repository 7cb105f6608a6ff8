/**
 * The harness of the end-to-end tests, which drive a project through the command line. A {@code
 * Fixture} sets up a project, and a {@code Suite} also has tests that each subclass inherits.
 */
package dev.tidemark.testing.cli;
