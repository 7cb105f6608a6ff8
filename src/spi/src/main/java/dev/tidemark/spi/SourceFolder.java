package dev.tidemark.spi;

import dev.tidemark.spi.batch.BatchReader;
import java.util.List;
import java.util.Set;

/** A source's files, for a caller that chooses which of them to read. */
public interface SourceFolder {
  /**
   * What some files look like.
   *
   * @param schemaMemo text that a later {@link #describe} needs in order to give the same columns
   * @param changedFiles the files that were ignored because they changed after they were listed
   */
  record Contents(Source.Description description, String schemaMemo, Set<String> changedFiles) {}

  /**
   * Ends the read of a split, because a file changed after some of its rows were delivered. Another
   * read of the split leaves that file out.
   */
  final class FileChanged extends RuntimeException {
    private static final long serialVersionUID = 1;

    public FileChanged(String name) {
      super(name + " changed while it was read");
    }
  }

  /** Stays the same for as long as the same folder and pattern are read, and holds no secret. */
  String origin();

  /** Every file, in {@link SourceFile#ORDER}. It opens none. */
  List<SourceFile> list();

  /**
   * Describes new files, with columns that also fit the files of earlier runs.
   *
   * @param schemaMemo the {@link Contents#schemaMemo} of the last commit; empty if there was none
   */
  Contents describe(List<SourceFile> files, String schemaMemo);

  /**
   * Divides files that were just described, in order, into splits for {@link Source#read}. A split
   * is some whole files, or one piece of one file. Its reader leaves out a file that is no longer
   * as it was listed, and says so in {@link BatchReader#changedFiles}.
   */
  Source.Splits split(List<SourceFile> files, int workers, int most);
}
