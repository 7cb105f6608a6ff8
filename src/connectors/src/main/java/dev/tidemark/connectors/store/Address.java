package dev.tidemark.connectors.store;

/** An object's path, taken apart. The key is empty for the whole bucket. */
public record Address(String scheme, String bucket, String key) {
  static Address of(String path) {
    int start = path.indexOf("://") + 3;
    int slash = path.indexOf('/', start);
    String scheme = path.substring(0, start - 3);
    return slash < 0
        ? new Address(scheme, path.substring(start), "")
        : new Address(scheme, path.substring(start, slash), path.substring(slash + 1));
  }

  public Address withKey(String other) {
    return new Address(scheme, bucket, other);
  }

  @Override
  public String toString() {
    return scheme + "://" + bucket + "/" + key;
  }
}
