package dev.tidemark.connectors.gcs.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.GcsStandIn;
import dev.tidemark.testing.cli.InboxFixture;
import dev.tidemark.testing.cli.StoredSamples;
import org.junit.jupiter.api.Test;

class CloudStorageTimesTest extends InboxFixture {
  private static void upload(GcsStandIn cloud, String name, String row, int day) {
    cloud.put("t/" + name, ("id,v\n" + row + "\n").getBytes(UTF_8), StoredSamples.january(day));
  }

  @Test
  void aLifecycleRuleNeitherReloadsNorReordersObjectsButANewUploadIsLoaded() {
    try (GcsStandIn cloud = new GcsStandIn()) {
      read("format: csv, sync: {mode: incremental}");
      edit("connections.yml", "connector: localfiles, root: in", cloud.settings(GcsStandIn.BUCKET));
      upload(cloud, "old.csv", "1,a", 1);
      upload(cloud, "new.csv", "1,b", 2);
      cloud.updateMetadata("t/old.csv", StoredSamples.january(3));
      run();
      assertThat(copy(), is("1b"));

      cloud.updateMetadata("t/old.csv", StoredSamples.january(4));
      runIdle().quietly();

      upload(cloud, "old.csv", "1,c", 5);
      cloud.updateMetadata("t/old.csv", StoredSamples.january(6));
      run();
      assertThat(copy() + " / " + log(), is("1c / 1a 1b 1c"));
    }
  }
}
