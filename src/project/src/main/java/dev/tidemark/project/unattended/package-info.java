/**
 * What runs need when nobody watches them: back-off after failures, alerts, and fewer repeated
 * warnings.
 */
package dev.tidemark.project.unattended;
