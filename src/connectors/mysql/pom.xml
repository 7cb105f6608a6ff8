<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>
  <artifactId>tidemark-connector-mysql</artifactId>
  <description>The mysql connector for MySQL and MariaDB, with its change log.</description>

  <properties>
    <!-- One more than CI has cores, because many of these tests wait for a server or a timeout. -->
    <forkCount>3</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-connector-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>mysql-binlog-connector-java</artifactId>
      <!-- Compressed transactions are refused, and Parquet brings a newer one. -->
      <exclusions>
        <exclusion>
          <groupId>com.github.luben</groupId>
          <artifactId>zstd-jni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-cli-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The end-to-end tests have PostgreSQL at the other end. -->
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-connector-postgres</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
