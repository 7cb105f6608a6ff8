package dev.tidemark.connectors.files;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.testing.ConnectorContract;
import java.util.List;
import java.util.stream.IntStream;

class CsvFolderTest extends ConnectorContract {
  @Override
  protected String connection() {
    return "connector: localfiles, root: lake";
  }

  @Override
  protected String format() {
    return ", format: 'csv'";
  }

  @Override
  protected String declaring(List<String> types) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> "c" + i + ": '" + types.get(i) + "'")
        .collect(joining(", ", ", columns: {", "}"));
  }
}
