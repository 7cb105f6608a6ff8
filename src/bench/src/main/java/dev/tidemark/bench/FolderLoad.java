package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A folder of small files, and one a tenth of its size: the first load, then a run with one new
 * file and a run with none, each interleaved with listing the folder.
 */
record FolderLoad(Rig rig, String format) {
  private static final int FILES_PER_FOLDER = 1000;

  void run(int files, int rounds) throws IOException, InterruptedException {
    Folders.write(
        rig.project().resolve("connections.yml"),
        """
        inbox: {connector: localfiles, root: inbox, entities: {drops: {read: {format: FORMAT, sync: {mode: incremental}}}}}
        lake: {connector: localfiles, root: lake}
        """
            .replace("FORMAT", format));
    Folders.write(
        rig.project().resolve("pipelines/drops.sql"),
        "INSERT INTO {{ sink('lake', 'drops', duplicates: 'accept') }} FROM {{ source('inbox',"
            + " 'drops') }}");
    for (int count : List.of(Math.max(1, files / 10), files)) {
      rig.forget();
      Folders.delete(rig.project().resolve("inbox"));
      measure(count, rounds);
    }
  }

  private void measure(int files, int rounds) throws IOException, InterruptedException {
    Path model = rig.project().resolve("model." + format);
    Sql.duckdb()
        .execute(
            "COPY (SELECT 1 AS id, 'widget' AS item, DATE '2025-01-31' AS day) TO '" + model + "'");
    for (int number = 0; number < files; number++) {
      add(model, number);
    }
    double first = rig.time(rig.tidemark("run")).seconds();
    List<Double> listings = new ArrayList<>();
    List<Double> increments = new ArrayList<>();
    List<Double> idles = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      add(model, files + round);
      listings.add(
          rig.time(rig.command("find", rig.project().resolve("inbox").toString(), "-ls"))
              .seconds());
      Rig.Timed run = rig.time(rig.tidemark("run"));
      Rig.require(run.output().contains(" 1 read"), run.output());
      increments.add(run.seconds());
      idles.add(rig.time(rig.tidemark("run")).seconds());
    }
    Rig.require(
        Sql.duckdb()
            .value("SELECT count(*) FROM " + rig.lake())
            .equals(Integer.toString(files + rounds)),
        "a file was lost or loaded twice");
    Rig.say(
        "%,d files: first load %.2f s; median: listing %.2f s, one new file %.2f s, nothing new"
            + " %.2f s",
        files, first, Rig.median(listings), Rig.median(increments), Rig.median(idles));
  }

  private void add(Path model, int number) throws IOException {
    Path folder =
        Files.createDirectories(rig.project().resolve("inbox/drops/" + number / FILES_PER_FOLDER));
    Files.copy(model, folder.resolve("drop-" + number + "." + format));
  }
}
