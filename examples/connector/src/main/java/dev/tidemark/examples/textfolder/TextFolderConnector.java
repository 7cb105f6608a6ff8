package dev.tidemark.examples.textfolder;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** The {@code textfolder} connector. It reads, appends and replaces, and cannot merge. */
public final class TextFolderConnector implements ConnectorFactory {
  private static final Option<String> ROOT =
      Option.of("root", OptionType.PATH, "The folder that holds one folder for each table.")
          .required();

  @Override
  public String name() {
    return "textfolder";
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of();
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(ROOT);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Folder(Path.of(connection.options().get(ROOT)));
  }

  @Override
  public Source source(ReadSpec read) {
    return new TextFolderSource(folder(read.connection(), read.entity(), read.place()));
  }

  @Override
  public Sink sink(WriteSpec write) {
    return new TextFolderSink(folder(write.connection(), write.entity(), write.place()));
  }

  private static Path folder(ConnectionSpec connection, String entity, FileLine place) {
    if (!entity.matches("\\w+")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(entity) + " cannot name a table",
          place,
          "use letters, digits and _ only");
    }
    return connection.resolve(connection.options().get(ROOT)).resolve(entity);
  }
}
