<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-conformance</artifactId>
  <name>UDF Dispatch conformance check</name>
  <description>Runs any worker through the worker's side of Spark's UDF protocol.</description>

  <properties>
    <unpublished>true</unpublished>
    <test.jvm.flags>--add-opens=java.base/java.nio=ALL-UNNAMED</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-grpc-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-supervisor</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-support</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-udf-worker-proto_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
