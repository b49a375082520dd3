<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>wholoads.tests</groupId>
  <artifactId>linters</artifactId>
  <version>1</version>
  <description>The linters of Java and Groovy, which tests/set-up copies into the cache.</description>

  <dependencies>
    <dependency>
      <groupId>com.puppycrawl.tools</groupId>
      <artifactId>checkstyle</artifactId>
      <version>12.3.1</version>
    </dependency>
    <dependency>
      <groupId>org.codenarc</groupId>
      <artifactId>CodeNarc</artifactId>
      <version>3.5.0</version>
    </dependency>
  </dependencies>
</project>
