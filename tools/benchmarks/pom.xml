<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-benchmarks</artifactId>
  <name>UDF Dispatch benchmarks</name>
  <description>What bin/bench runs.</description>

  <properties>
    <unpublished>true</unpublished>
    <test.jvm.flags>--add-opens=java.base/java.nio=ALL-UNNAMED</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-functions</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-java</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>udf-bench</finalName>
    <plugins>
      <!-- The function alone, as a user would send it. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>identity</id>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>identity</classifier>
              <includes>
                <include>**/Identity.class</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <overWriteReleases>true</overWriteReleases>
              <overWriteSnapshots>true</overWriteSnapshots>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
