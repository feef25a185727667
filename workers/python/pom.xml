<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-worker-python</artifactId>
  <packaging>pom</packaging>
  <name>UDF Dispatch Python worker</name>
  <description>Assembles the Python worker, which takes no Python. check.sh tests it, and wheel.sh builds its wheel.</description>

  <properties>
    <protoc.system>linux</protoc.system>
    <protoc.processor>x86_64</protoc.processor>
    <protoc.directory>${project.build.directory}/protoc</protoc.directory>
    <worker.directory>${project.build.directory}/udf-python</worker.directory>
    <stubs.directory>${project.build.directory}/stubs</stubs.directory>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>protos</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.spark</groupId>
                  <artifactId>spark-udf-worker-proto_2.13</artifactId>
                  <includes>*.proto</includes>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${protoc.directory}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>protoc</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.google.protobuf</groupId>
                  <artifactId>protoc</artifactId>
                  <version>${protobuf.version}</version>
                  <type>exe</type>
                  <classifier>${protoc.system}-${protoc.processor}</classifier>
                  <destFileName>protoc</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${protoc.directory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>worker-folder</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <sync todir="${worker.directory}" overwrite="true" includeEmptyDirs="false">
                  <fileset dir="${project.basedir}/src/main/python" excludes="**/__pycache__/**"/>
                  <fileset dir="${project.basedir}" includes="environment.sh"/>
                </sync>
                <chmod dir="${worker.directory}" includes="environment.sh" perm="a+x"/>
                <chmod file="${protoc.directory}/protoc" perm="u+x"/>
                <mkdir dir="${stubs.directory}"/>
                <exec executable="${protoc.directory}/protoc" dir="${protoc.directory}" failonerror="true" timeout="60000">
                  <arg value="--descriptor_set_out=../udf-python/udfdispatch/_worker/protocol/spark.binpb"/>
                  <arg value="--pyi_out=../stubs"/>
                  <arg value="common.proto"/>
                  <arg value="udf_message.proto"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- Which build of protoc runs here. -->
  <profiles>
    <profile>
      <id>macos</id>
      <activation>
        <os>
          <family>mac</family>
        </os>
      </activation>
      <properties>
        <protoc.system>osx</protoc.system>
      </properties>
    </profile>
    <profile>
      <id>arm</id>
      <activation>
        <os>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <protoc.processor>aarch_64</protoc.processor>
      </properties>
    </profile>
  </profiles>
</project>
