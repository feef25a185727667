<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-functions</artifactId>
  <name>UDF Dispatch functions</name>
  <description>Calls a function as if it were a method, and carries our workers: a plain library, and with the classifier "bundle", a bundle.</description>

  <properties>
    <embedded.licenses>animal-sniffer|arrow|commons|grpc|jackson|jsr305|netty|perfmark|protobuf|slf4j|spark|zstd-jni</embedded.licenses>
    <api.sources>io/udfdispatch/functions/*.java</api.sources>
    <test.jvm.flags>--add-opens=java.base/java.nio=ALL-UNNAMED</test.jvm.flags>
    <carried>${project.build.outputDirectory}/io/udfdispatch/functions/open</carried>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow-validation</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-setup</artifactId>
    </dependency>
    <!-- No class here uses it. It is what lets a plain application do with this one dependency. -->
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component.annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- These have the workers built first. -->
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-java</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-python</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>carry-workers</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete quiet="true">
                  <fileset dir="${carried}" includes="*.zip*"/>
                </delete>
                <!-- With a fixed time, the checksum follows the contents alone. -->
                <zip destfile="${carried}/python.zip" basedir="../../workers/python/target/udf-python" excludes="**/__pycache__/**" modificationtime="${project.build.outputTimestamp}"/>
                <zip destfile="${carried}/java.zip" basedir="../../workers/java/target/udf-worker" compress="false" modificationtime="${project.build.outputTimestamp}"/>
                <checksum algorithm="SHA-256" fileext=".sha256">
                  <fileset dir="${carried}" includes="*.zip"/>
                </checksum>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
        <configuration>
          <classifier>bundle</classifier>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
