<!-- Names the jars that the tests need. Nothing is built. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>parshall</groupId>
  <artifactId>spark-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <!-- The properties are given on the command line, as they depend on PySpark's version. -->
  <dependencies>
    <dependency>
      <groupId>${jar.group}</groupId>
      <artifactId>${jar.artifact}</artifactId>
      <version>${jar.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.spark</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <!-- Delta needs this only for tables in a Unity Catalog. -->
        <exclusion>
          <groupId>io.unitycatalog</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
