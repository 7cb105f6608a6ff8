package dev.tidemark.connectors;

import dev.tidemark.testing.S3Server;

class S3FolderTest extends ConnectorContract {
  @Override
  String connection() {
    return S3Server.shared().settings(S3Server.shared().newBucket() + "/lake");
  }
}
