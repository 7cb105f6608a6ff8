<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>tidemark-examples</artifactId>
  <description>Lints the example connector, then builds and tests it as the separate project that it is.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-spi-testing</artifactId>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>connector/src/main/java</sourceDirectory>
    <testSourceDirectory>connector/src/test/java</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skipTests>true</skipTests>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>separate-build</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <build>
        <plugins>
          <!-- The SPI is installed into a repository under target, never into the user's own. -->
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.9.1</version>
            <configuration>
              <projectsDirectory>${project.basedir}</projectsDirectory>
              <pomIncludes>connector/pom.xml</pomIncludes>
              <cloneProjectsTo>${project.build.directory}/built</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <settingsFile>settings.xml</settingsFile>
              <streamLogsOnFailures>true</streamLogsOnFailures>
              <skipInstallation>${skipTests}</skipInstallation>
              <skipInvocation>${skipTests}</skipInvocation>
            </configuration>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
