package dev.tidemark.connectors.gcs;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.file.FileChangedException;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.testing.FileStoreContract;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.GcsStandIn;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GcsStoreTest extends FileStoreContract {
  private final GcsStandIn server = new GcsStandIn();

  @Override
  protected String connection() {
    return server.settings("gs://lake");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void anObjectThatWasReplacedIsNotRead() throws IOException {
    StoredFile first = put("f", new byte[] {1});
    put("f", new byte[] {2});
    assertThrows(FileChangedException.class, () -> read(first, 0));
  }

  @Test
  void aListingCostsARequestForEachPageOfWhatIsWanted() throws IOException {
    IntStream.range(0, 5000).forEach(i -> server.put("d/.ledger/" + i, new byte[0]));
    IntStream.range(0, 1500).forEach(i -> server.put("d/f" + i, new byte[0]));
    server.put("d/folder/", new byte[0]);
    List<String> requests = new CopyOnWriteArrayList<>();
    server.watch(request -> requests.add(request) ? 0 : 500);
    assertThat(names("d/", FileStore.ANY_DEPTH), hasSize(1500));
    assertThat(requests, hasSize(3));
  }

  @Test
  void oneHiccupIsAbsorbedAndALongerOneIsTransient() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    server.watch(request -> requests.incrementAndGet() == 1 ? 503 : 0);
    assertThat(put("f", new byte[] {1}).size(), is(1L));
    server.watch(request -> 429);
    assertThat(failure(() -> store.stat(path("f"))).code(), is(ErrorCode.UNAVAILABLE));
  }

  @Test
  void aDownloadThatEndsEarlyIsNotTakenForTheWholeFile() throws IOException {
    StoredFile file = put("f", new byte[] {1});
    assertThat(
        failure(() -> read(new StoredFile(file.path(), 2, file.modified(), ""), 0)).code(),
        is(ErrorCode.UNAVAILABLE));
  }

  @Test
  void aMissingBucketIsNotAnEmptyOne() {
    assertThat(
        failure(() -> store.stat("gs://other/f")).fix(), containsString("create the bucket"));
  }

  @Test
  void aServiceAccountSignsInWithItsKeyWhichNoErrorShows()
      throws IOException, GeneralSecurityException {
    server.requireToken();
    assertThat(failure(() -> store.stat(path("f"))).fix(), containsString("'auth'"));
    store = storeOf(folder, connection() + ", key_file: key.json");
    assertThat(
        failure(() -> store.stat(path("f"))).what(), containsString("key.json does not exist"));
    Folders.write(folder.resolve("key.json"), "{\"private_key\": s3cret");
    assertThat(
        failure(() -> store.stat(path("f"))).what(),
        allOf(containsString("is not a service account"), not(containsString("s3cret"))));
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(1024);
    Folders.write(
        folder.resolve("key.json"),
        """
        {"type": "service_account", "client_id": "1", "client_email": "loader@demo.invalid",
         "private_key_id": "1", "token_uri": "ENDPOINT/token",
         "private_key": "-----BEGIN PRIVATE KEY-----\\nBYTES\\n-----END PRIVATE KEY-----\\n"}
        """
            .replace("ENDPOINT", server.endpoint())
            .replace(
                "BYTES",
                Base64.getEncoder()
                    .encodeToString(keys.generateKeyPair().getPrivate().getEncoded())));
    assertThat(put("f", new byte[] {1}).size(), is(1L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "auth: service_account|needs 'key_file'",
        "auth: adc, key_file: k|applies only",
        "auth: hmac|not supported"
      })
  void settingsThatCannotWorkAreRefusedOnLoading(String settings, String message) {
    assertThat(
        failure(() -> storeOf(folder, "connector: gcs, root: b, " + settings)).what(),
        containsString(message));
  }
}
