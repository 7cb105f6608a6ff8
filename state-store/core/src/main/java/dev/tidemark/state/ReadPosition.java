package dev.tidemark.state;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.log.LogCheckpoint;
import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which rows have been delivered: all rows below the floor, and those that have a fingerprint.
 *
 * @param watermark the highest cursor read that was not in the future; null if no row had one
 * @param floor no new row can appear below it; null for the beginning
 * @param seen the chunk of fingerprints, if there are any
 * @param fingerprinted the columns, with their types, that the fingerprints cover
 * @param pins for each transaction that was open, the cursor values that its rows could have
 * @param horizon the source's highest cursor when the open transactions were last listed
 * @param crowd a cursor value with too many rows to fingerprint, if there is one
 * @param nulls how many rows with no cursor have been loaded
 * @param futures how many rows were dated in the future when those were last read
 * @param files the loaded files of an entity that is read by modified time
 * @param log the details of a watermark that is a position in a change log
 */
public record ReadPosition(
    @Nullable CursorValue watermark,
    @Nullable Bound floor,
    @Nullable String seen,
    Map<String, String> fingerprinted,
    Map<String, Interval> pins,
    @Nullable CursorValue horizon,
    @Nullable LargeTie crowd,
    long nulls,
    long futures,
    @Nullable Files files,
    @Nullable Log log)
    implements Serializable {

  /**
   * The details of a position in a change log. Times are in microseconds since 1970.
   *
   * @param micros the time of the last change that was delivered, or else of the snapshot
   * @param began the time of the snapshot
   * @param memory the {@link LogCheckpoint#context}
   */
  public record Log(long micros, long began, String memory) implements Serializable {}

  /**
   * The files that were loaded, which {@link LoadedFiles} reads.
   *
   * @param shards the chunk id of each shard that is not empty
   * @param memory the chunk in which the source remembers its columns, if it has described any
   */
  public record Files(Map<String, String> shards, long count, @Nullable String memory)
      implements Serializable {}

  /** A position of a cursor. */
  public ReadPosition(
      @Nullable CursorValue watermark,
      @Nullable Bound floor,
      @Nullable String seen,
      Map<String, String> fingerprinted,
      Map<String, Interval> pins,
      @Nullable CursorValue horizon,
      @Nullable LargeTie crowd,
      long nulls,
      long futures) {
    this(watermark, floor, seen, fingerprinted, pins, horizon, crowd, nulls, futures, null, null);
  }

  /** The number of rows that have one cursor value. */
  public record LargeTie(CursorValue value, long rows) implements Serializable {}

  /** The position at which exactly the rows up to and including a value are delivered. */
  public static ReadPosition after(CursorValue watermark) {
    return new ReadPosition(
        watermark, Bound.excluding(watermark), null, Map.of(), Map.of(), null, null, 0, 0);
  }

  public static ReadPosition ofFiles(@Nullable CursorValue watermark, Files files) {
    return new ReadPosition(
        watermark, null, null, Map.of(), Map.of(), null, null, 0, 0, files, null);
  }

  public static ReadPosition ofLog(CursorValue watermark, Log log) {
    return new ReadPosition(watermark, null, null, Map.of(), Map.of(), null, null, 0, 0, null, log);
  }

  /** This position in the form that a change log's reader takes. */
  public LogCheckpoint checkpoint() {
    return new LogCheckpoint(
        requireNonNull(watermark),
        Instant.EPOCH.plus(requireNonNull(log).micros(), ChronoUnit.MICROS),
        log.memory());
  }

  /** The ids of the chunks that this position refers to. */
  List<String> chunks() {
    return files == null
        ? Stream.ofNullable(seen).toList()
        : Stream.concat(files.shards().values().stream(), Stream.ofNullable(files.memory()))
            .toList();
  }
}
