<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-sandbox</artifactId>
  <name>UDF Dispatch sandbox dispatcher</name>
  <description>The sandbox dispatcher: a process worker inside bubblewrap.</description>

  <dependencies>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-settings</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-protocol</artifactId>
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
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-frames</artifactId>
    </dependency>
    <!-- Only for its package "pipes", which bnd links into this bundle. -->
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-process</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow-validation</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>osgi.core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component.annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.metatype.annotations</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
