package dev.tidemark.connectors.s3;

import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.testing.S3Server;

class S3FolderTest extends ConnectorContract {
  @Override
  protected String connection() {
    return S3Server.shared().settings(S3Server.shared().newBucket() + "/lake");
  }
}
