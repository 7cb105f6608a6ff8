package dev.tidemark.connectors.store;

/** The scheme, bucket and key of an object. The key is empty for the whole bucket. */
public record ObjectAddress(String scheme, String bucket, String key) {
  static ObjectAddress of(String path) {
    int start = path.indexOf("://") + 3;
    int slash = path.indexOf('/', start);
    String scheme = path.substring(0, start - 3);
    return slash < 0
        ? new ObjectAddress(scheme, path.substring(start), "")
        : new ObjectAddress(scheme, path.substring(start, slash), path.substring(slash + 1));
  }

  public ObjectAddress withKey(String other) {
    return new ObjectAddress(scheme, bucket, other);
  }

  @Override
  public String toString() {
    return scheme + "://" + bucket + "/" + key;
  }
}
