/**
 * Change data capture: reads each log once into spool files, divides the changes into slices for
 * jobs, and manages replication slots.
 */
package dev.tidemark.engine.log;
