package dev.tidemark.connectors.s3;

import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Configures the AWS SDK. Only a connection with neither keys nor an endpoint may ask the machine's
 * metadata service for credentials.
 */
final class S3Clients {
  /** Each open download holds a connection. Connections are opened only when needed. */
  private static final int MAX_CONNECTIONS = 2048;

  /**
   * A request and its retries may take this many timeouts, not counting the body of a download. The
   * socket's timeout covers only reading, so an upload to a silent server would never end.
   */
  private static final int TIMEOUTS_PER_REQUEST = 5;

  private S3Clients() {}

  static AwsCredentialsProvider credentials(S3Connector.Settings settings) {
    if (settings.accessKey() != null) {
      return StaticCredentialsProvider.create(
          AwsBasicCredentials.create(settings.accessKey(), settings.secretKey()));
    }
    return settings.endpoint() == null
        ? DefaultCredentialsProvider.builder().build()
        : AwsCredentialsProviderChain.of(
            SystemPropertyCredentialsProvider.create(),
            EnvironmentVariableCredentialsProvider.create(),
            WebIdentityTokenFileCredentialsProvider.create(),
            ProfileCredentialsProvider.create());
  }

  @SuppressWarnings("deprecation") // HttpClient 4 is on the classpath for Google's client anyway.
  static S3Client create(S3Connector.Settings settings, AwsCredentialsProvider credentials) {
    AwsRegionProviderChain defaultRegion =
        new AwsRegionProviderChain(
            new SystemSettingsRegionProvider(),
            new AwsProfileRegionProvider(),
            () -> Region.US_EAST_1);
    String region = settings.region();
    Duration requestTimeout = settings.timeout().multipliedBy(TIMEOUTS_PER_REQUEST);
    S3ClientBuilder builder =
        S3Client.builder()
            .credentialsProvider(credentials)
            .region(region == null ? defaultRegion.getRegion() : Region.of(region))
            .crossRegionAccessEnabled(region == null && settings.endpoint() == null)
            .overrideConfiguration(client -> client.apiCallTimeout(requestTimeout))
            .defaultsMode(DefaultsMode.STANDARD)
            .forcePathStyle(settings.pathStyle())
            // Many compatible servers refuse trailing checksums, so uploads send an MD5.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
            .httpClientBuilder(
                ApacheHttpClient.builder()
                    .maxConnections(MAX_CONNECTIONS)
                    .connectionTimeout(Duration.ofSeconds(10))
                    .socketTimeout(settings.timeout()));
    return (settings.endpoint() == null ? builder : builder.endpointOverride(settings.endpoint()))
        .build();
  }
}
