<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.tidemark.examples</groupId>
  <artifactId>textfolder-connector</artifactId>
  <version>1.0</version>
  <description>A small Tidemark connector, built against the SPI alone.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <tidemark.version>0.1.0</tidemark.version>
  </properties>

  <dependencies>
    <!-- Tidemark provides the SPI when it loads the connector. -->
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-spi</artifactId>
      <version>${tidemark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-spi-testing</artifactId>
      <version>${tidemark.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>textfolder</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
      </plugin>
    </plugins>
  </build>
</project>
