<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark-clusters</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tidemark-dataflow</artifactId>
  <description>Tidemark on Dataflow.</description>

  <properties>
    <runner>dataflow</runner>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-google-cloud-dataflow-java</artifactId>
      <version>${beam.version}</version>
    </dependency>
    <!-- Beam cannot parse any options without this, because one of the runner's options names a Matcher. -->
    <dependency>
      <groupId>org.hamcrest</groupId>
      <artifactId>hamcrest</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- It runs a load with the packed jar, in place of Dataflow's workers. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-direct-java</artifactId>
      <version>${beam.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <!-- A worker's class path has only this jar and Beam's harness, so nothing is renamed. -->
        <configuration>
          <relocations combine.self="override"/>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
