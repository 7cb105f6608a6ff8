package dev.tidemark.connectors.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.file.FileChangedException;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.FileStoreContract;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.S3Server;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3StoreTest extends FileStoreContract {
  private final S3Server server = S3Server.shared();
  private final String bucket = server.newBucket();

  @Override
  protected String connection() {
    return server.settings(bucket + "/in/here/");
  }

  @Test
  void anObjectThatWasReplacedIsNotRead() throws IOException {
    StoredFile first = put("f", new byte[] {1});
    put("f", new byte[] {2});
    assertThrows(FileChangedException.class, () -> read(first, 0));
  }

  @Test
  void aVeryLargeObjectIsCopiedInParts() throws IOException {
    try (UnfinishedFile file = store.create(path("large"))) {
      for (int mebibytes = 128; mebibytes > 0; mebibytes--) {
        file.stream().write(new byte[1 << 20]);
      }
      file.stream().write("last".getBytes(UTF_8));
      file.finish();
    }
    store.move(List.of(new FileStore.Move(store.stat(path("large")).orElseThrow(), path("moved"))));
    assertThat(
        new String(read(store.stat(path("moved")).orElseThrow(), (128 << 20) - 1), UTF_8),
        is("\0last"));
  }

  @ParameterizedTest
  @CsvSource({
    "secret_key: tide, secret_key: x-tide, CONNECTION_FAILED, 'access_key' and 'secret_key'",
    "access_key: tide, access_key: x-tide, CONNECTION_FAILED, 'access_key' and 'secret_key'",
    "bucket-, missing-, CONNECTION_FAILED, create the bucket",
    "http:, https:, CONNECTION_FAILED, use_ssl"
  })
  void aRefusalNamesItsFixAndNoKey(String from, String to, ErrorCode code, String fix) {
    FileStore wrong = storeOf(folder, connection().replace(from, to));
    Problem problem = failure(() -> wrong.stat(wrong.root()));
    assertThat(problem.toString(), problem.code(), is(code));
    assertThat(
        problem.toString(),
        allOf(
            containsString(fix),
            not(containsString(S3Server.ACCESS_KEY)),
            not(containsString(S3Server.SECRET_KEY))));
  }

  @Test
  void aKeyFromAnUnsetVariableIsRefused() {
    String keys = ", access_key: a, secret_key: '${TIDEMARK_UNSET}'";
    FileStore unset =
        storeOf(
            folder, "connector: s3, root: b, endpoint: '127.0.0.1:" + server.port() + "'" + keys);
    assertThat(
        failure(() -> unset.stat("s3://b/f")).what(), containsString("TIDEMARK_UNSET is not set"));
  }

  @Test
  void aServerThatIsDownIsATransientFailure() {
    FileStore down = storeOf(folder, connection().replace(":" + server.port(), ":" + Ports.free()));
    assertThat(failure(() -> down.stat(down.root())).code(), is(ErrorCode.UNAVAILABLE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "connector: s3|'root' is missing",
        "connector: s3, root: 'gs://b'|is not a bucket",
        "connector: s3, root: /data|is not a bucket",
        "connector: s3, root: b, access_key: a|only one of",
        "connector: s3, root: b, use_ssl: false|needs an 'endpoint'",
        "connector: s3, root: b, use_ssl: true, endpoint: 'http://127.0.0.1:1'|needs an 'endpoint'",
        "connector: s3, root: b, endpoint: 'http://me:pw@127.0.0.1'|no user or password"
      })
  void settingsThatCannotWorkAreRefusedOnLoading(String settings, String message) {
    assertThat(
        assertThrows(TidemarkException.class, () -> storeOf(folder, settings)).getMessage(),
        containsString(message));
  }
}
