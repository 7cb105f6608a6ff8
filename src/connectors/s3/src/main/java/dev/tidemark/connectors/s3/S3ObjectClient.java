package dev.tidemark.connectors.s3;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.store.ObjectAddress;
import dev.tidemark.connectors.store.ObjectClient;
import dev.tidemark.spi.file.FileChangedException;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** S3's requests. One client serves all the work of a JVM that has the same settings. */
final class S3ObjectClient implements ObjectClient {
  private static final Map<S3Connector.Settings, S3ObjectClient> SHARED = new ConcurrentHashMap<>();
  private static final int UPLOAD_PART_BYTES = 8 << 20;
  private static final int COPY_PART_BYTES = 128 << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int PRECONDITION_FAILED = 412;
  private static final Set<String> TRANSIENT =
      Set.of(
          "RequestTimeout",
          "ConditionalRequestConflict",
          "OperationAborted",
          "InternalError",
          "SlowDown",
          "BadDigest",
          "NoSuchUpload");

  private interface Call<T> {
    T make() throws IOException;
  }

  /** Sends the bytes from {@code from} up to {@code to} as one part, and gives its ETag. */
  private interface Part {
    String send(String upload, int number, long from, long to) throws IOException;
  }

  private final S3Connector.Settings settings;
  private final S3Client s3;

  private S3ObjectClient(S3Connector.Settings settings) {
    this.settings = settings;
    AwsCredentialsProvider credentials = S3Clients.credentials(settings);
    try {
      credentials.resolveCredentials();
    } catch (SdkException e) {
      throw noCredentials(e);
    }
    s3 = S3Clients.create(settings, () -> renew(credentials));
  }

  /** A session can expire during a run. A failure of the network is left to be tried again. */
  private static AwsCredentials renew(AwsCredentialsProvider credentials) {
    try {
      return credentials.resolveCredentials();
    } catch (SdkException e) {
      throw e.getCause() instanceof IOException ? e : noCredentials(e);
    }
  }

  private static TidemarkException noCredentials(SdkException cause) {
    return new TidemarkException(
            ErrorCode.CONNECTION_FAILED,
            "found no credentials for S3",
            "give the connection 'access_key' and 'secret_key', or set AWS_ACCESS_KEY_ID and"
                + " AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. If the profile's session has expired,"
                + " sign in again with 'aws sso login' or 'aws login'")
        .because(cause);
  }

  static ObjectClient of(S3Connector.Settings settings) {
    return SHARED.computeIfAbsent(settings, S3ObjectClient::new);
  }

  @Override
  public Page list(ListRequest query) throws IOException {
    ObjectAddress prefix = query.prefix();
    ListObjectsV2Response page =
        call(
            prefix,
            () ->
                s3.listObjectsV2(
                    request ->
                        request
                            .bucket(prefix.bucket())
                            .prefix(prefix.key())
                            .delimiter(query.shallow() ? "/" : null)
                            .maxKeys(query.most())
                            .startAfter(query.token().isEmpty() ? orNull(query.from()) : null)
                            .continuationToken(orNull(query.token()))
                            // XML cannot hold every character that a key can.
                            .encodingType(EncodingType.URL)));
    return new Page(
        page.contents().stream()
            .map(
                object ->
                    new StoredFile(
                        prefix.withKey(object.key()).toString(),
                        object.size(),
                        object.lastModified(),
                        requireNonNullElse(object.eTag(), "")))
            .toList(),
        requireNonNullElse(page.nextContinuationToken(), ""));
  }

  private static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }

  @Override
  public Download read(ObjectAddress object, String version, long from, long to)
      throws IOException {
    ResponseInputStream<GetObjectResponse> body =
        call(
            object,
            () ->
                s3.getObject(
                    request ->
                        request
                            .bucket(object.bucket())
                            .key(object.key())
                            .ifMatch(orNull(version))
                            .range("bytes=" + from + "-" + (to - 1))));
    return new Download(body, body::abort);
  }

  @Override
  public void upload(ObjectAddress object, FileChannel contents) throws IOException {
    if (contents.size() <= UPLOAD_PART_BYTES) {
      put(object, next(contents, contents.size()), null);
      return;
    }
    inParts(
        object,
        contents.size(),
        UPLOAD_PART_BYTES,
        (upload, number, from, to) -> {
          byte[] bytes = next(contents, to - from);
          return s3.uploadPart(
                  request ->
                      request
                          .bucket(object.bucket())
                          .key(object.key())
                          .uploadId(upload)
                          .partNumber(number)
                          .contentMD5(Md5Utils.md5AsBase64(bytes)),
                  body(bytes))
              .eTag();
        });
  }

  private static byte[] next(FileChannel contents, long length) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(length)];
    new DataInputStream(Channels.newInputStream(contents)).readFully(bytes);
    return bytes;
  }

  /** {@code RequestBody.fromBytes} would copy them. */
  private static RequestBody body(byte[] bytes) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
  }

  private void put(ObjectAddress object, byte[] bytes, @Nullable String ifNoneMatch)
      throws IOException {
    call(
        object,
        () ->
            s3.putObject(
                request ->
                    request
                        .bucket(object.bucket())
                        .key(object.key())
                        .ifNoneMatch(ifNoneMatch)
                        .contentMD5(Md5Utils.md5AsBase64(bytes)),
                body(bytes)));
  }

  @Override
  public boolean createIfAbsent(ObjectAddress object, byte[] contents) throws IOException {
    try {
      put(object, contents, "*");
      return true;
    } catch (FileChangedException e) {
      return false;
    }
  }

  @Override
  public void copy(ObjectAddress from, long size, ObjectAddress to) throws IOException {
    if (size <= COPY_PART_BYTES) {
      call(
          to,
          () ->
              s3.copyObject(
                  request ->
                      request
                          .sourceBucket(from.bucket())
                          .sourceKey(from.key())
                          .destinationBucket(to.bucket())
                          .destinationKey(to.key())));
      return;
    }
    inParts(
        to,
        size,
        COPY_PART_BYTES,
        (upload, number, first, end) ->
            s3.uploadPartCopy(
                    request ->
                        request
                            .sourceBucket(from.bucket())
                            .sourceKey(from.key())
                            .destinationBucket(to.bucket())
                            .destinationKey(to.key())
                            .uploadId(upload)
                            .partNumber(number)
                            .copySourceRange("bytes=" + first + "-" + (end - 1)))
                .copyPartResult()
                .eTag());
  }

  private void inParts(ObjectAddress object, long size, long leastPart, Part part)
      throws IOException {
    long step = Math.max(leastPart, size / MAX_PARTS + 1);
    String upload =
        call(
                object,
                () ->
                    s3.createMultipartUpload(
                        request -> request.bucket(object.bucket()).key(object.key())))
            .uploadId();
    try {
      call(
          object,
          () -> {
            List<CompletedPart> parts = new ArrayList<>();
            for (long from = 0; from < size; from += step) {
              int number = parts.size() + 1;
              parts.add(
                  CompletedPart.builder()
                      .partNumber(number)
                      .eTag(part.send(upload, number, from, Math.min(size, from + step)))
                      .build());
            }
            return s3.completeMultipartUpload(
                request ->
                    request
                        .bucket(object.bucket())
                        .key(object.key())
                        .uploadId(upload)
                        .multipartUpload(whole -> whole.parts(parts)));
          });
    } catch (IOException | RuntimeException e) {
      try {
        call(
            object,
            () ->
                s3.abortMultipartUpload(
                    request -> request.bucket(object.bucket()).key(object.key()).uploadId(upload)));
      } catch (IOException | RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  @Override
  public void delete(ObjectAddress object) throws IOException {
    call(
        object,
        () -> s3.deleteObject(request -> request.bucket(object.bucket()).key(object.key())));
  }

  /** The SDK's exception is not kept as a cause, because its message may hold a key. */
  private <T> T call(ObjectAddress object, Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (S3Exception e) {
      int status = e.statusCode();
      String code = requireNonNullElse(e.awsErrorDetails().errorCode(), "status " + status);
      String why =
          settings.withoutKeys(
              code
                  + (e.awsErrorDetails().errorMessage() == null
                      ? ""
                      : ": " + e.awsErrorDetails().errorMessage()));
      if (ObjectClient.isTransient(status) || TRANSIENT.contains(code)) {
        throw ObjectClient.unavailable(object, why);
      } else if (status == PRECONDITION_FAILED || code.equals("InvalidRange")) {
        throw new FileChangedException(object.toString());
      } else if (code.equals("NoSuchKey")) {
        throw new NoSuchFileException(object.toString());
      }
      throw ObjectClient.refused(object, why, fix(code, status));
    } catch (ApiCallTimeoutException e) {
      throw ObjectClient.unavailable(object, "the server did not answer in time");
    } catch (SdkException e) {
      Throwable cause = e;
      while (cause.getCause() != null && !(cause instanceof IOException)) {
        cause = cause.getCause();
      }
      String why = settings.withoutKeys(requireNonNullElse(cause.getMessage(), cause.toString()));
      if (cause instanceof SSLHandshakeException
          || cause instanceof SSLPeerUnverifiedException
          || why.contains("SSL message")) {
        throw ObjectClient.refused(
            object,
            why,
            "set 'use_ssl: false' if the server has no TLS, or else have Java trust its"
                + " certificate");
      }
      throw cause instanceof IOException
          ? ObjectClient.unavailable(object, why)
          : ObjectClient.refused(object, why, "check 'root', 'endpoint' and 'url_style'");
    }
  }

  private static String fix(String code, int status) {
    return switch (code) {
      case "NoSuchBucket" -> "create the bucket, or correct 'root'";
      case "InvalidAccessKeyId", "SignatureDoesNotMatch" -> "check 'access_key' and 'secret_key'";
      case "PermanentRedirect", "AuthorizationHeaderMalformed" -> "set 'region' to the bucket's";
      case "RequestTimeTooSkewed" -> "correct this machine's clock";
      case "NotImplemented" -> "use a server that has conditional writes and multipart copies";
      default ->
          status == 403
              ? "check the credentials, and that they may list, get, put and delete there"
              : "check 'root', 'endpoint' and 'url_style'";
    };
  }
}
