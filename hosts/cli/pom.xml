<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-cli</artifactId>
  <name>UDF Dispatch command line</name>
  <description>The udf command. The build lays it out, with both workers and the container's bundles, in target/udf.</description>

  <properties>
    <unpublished>true</unpublished>
    <udf.home>${project.build.directory}/udf</udf.home>
    <test.jvm.flags>--add-opens=java.base/java.nio=ALL-UNNAMED --enable-native-access=ALL-UNNAMED</test.jvm.flags>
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
      <artifactId>udf-dispatch-embedded</artifactId>
    </dependency>
    <!-- Goes to lib/check, so that no other command has to open the jars of gRPC and Netty. -->
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-conformance</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-support</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-tables</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-text-files</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-setup</artifactId>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-shuffle-coordinator</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jul-to-slf4j</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <!-- Not on the command's class path: these have the workers and the bundles built first. -->
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-shuffle-service</artifactId>
      <scope>test</scope>
    </dependency>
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
      <artifactId>udf-dispatch-container</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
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
      <artifactId>udf-dispatch-example-vectors</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>udf-cli</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <outputDirectory>${udf.home}/lib</outputDirectory>
          <archive>
            <manifest>
              <mainClass>io.udfdispatch.cli.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              <addClasspath>true</addClasspath>
              <useUniqueVersions>false</useUniqueVersions>
            </manifest>
            <manifestEntries>
              <Add-Opens>java.base/java.nio</Add-Opens>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <outputDirectory>${udf.home}/lib</outputDirectory>
        </configuration>
        <executions>
          <execution>
            <id>libraries</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeArtifactIds>arrow-dataset</excludeArtifactIds>
              <overWriteReleases>true</overWriteReleases>
              <overWriteSnapshots>true</overWriteSnapshots>
            </configuration>
          </execution>
          <execution>
            <id>check-libraries</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>provided</includeScope>
              <outputDirectory>${udf.home}/lib/check</outputDirectory>
              <!-- The class path takes all that is there, so an upgrade must replace its jar. -->
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <overWriteSnapshots>true</overWriteSnapshots>
            </configuration>
          </execution>
          <execution>
            <id>shuffle-service</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>udf-dispatch-shuffle-service</includeArtifactIds>
              <outputDirectory>${udf.home}/lib/shuffle</outputDirectory>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <overWriteSnapshots>true</overWriteSnapshots>
            </configuration>
          </execution>
          <execution>
            <id>native-libraries</id>
            <phase>package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.arrow</groupId>
                  <artifactId>arrow-dataset</artifactId>
                  <version>${arrow.dataset.version}</version>
                  <includes>arrow_dataset_jni/**/lib*</includes>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.arrow</groupId>
                  <artifactId>arrow-c-data</artifactId>
                  <version>${arrow.version}</version>
                  <includes>arrow_cdata_jni/**/lib*</includes>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>worker</id>
            <phase>package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${udf.home}/workers/java</outputDirectory>
              <resources>
                <resource>
                  <directory>../../workers/java/target/udf-worker</directory>
                </resource>
              </resources>
            </configuration>
          </execution>
          <execution>
            <id>container</id>
            <phase>package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${udf.home}/lib/container</outputDirectory>
              <resources>
                <resource>
                  <directory>../../bundles/container/target/bundles</directory>
                </resource>
                <resource>
                  <directory>../../bundles/container/target</directory>
                  <includes>
                    <include>udf-dispatch-container.jar</include>
                  </includes>
                </resource>
              </resources>
            </configuration>
          </execution>
          <execution>
            <id>python-worker</id>
            <phase>package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${udf.home}/workers/python</outputDirectory>
              <resources>
                <resource>
                  <directory>../../workers/python/target/udf-python</directory>
                  <excludes>
                    <exclude>**/__pycache__/**</exclude>
                  </excludes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- A rehearsal leaves archives of the command's and the worker's parsed classes. Without them they only start slower. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>class-archive</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- Without its native libraries, which lie unpacked beside it. -->
                <zip destfile="${udf.home}/lib/arrow-dataset-${arrow.dataset.version}.jar">
                  <zipfileset src="${org.apache.arrow:arrow-dataset:jar}" excludes="arrow_dataset_jni/**" />
                </zip>
                <delete file="${udf.home}/lib/classes-${java.specification.version}.jsa" />
                <delete file="${udf.home}/lib/worker-classes-${java.specification.version}.jsa" />
                <java jar="${udf.home}/lib/udf-cli.jar" fork="true" timeout="120000" dir="src/main/rehearsal" output="${project.build.directory}/rehearsal.log">
                  <jvmarg line="-XX:-UsePerfData -XX:+UseSerialGC -XX:TieredStopAtLevel=1" />
                  <jvmarg value="-XX:ArchiveClassesAtExit=${udf.home}/lib/classes-${java.specification.version}.jsa" />
                  <!-- Java refuses two collectors, and these might name another. -->
                  <env key="JAVA_TOOL_OPTIONS" value="" />
                  <env key="JDK_JAVA_OPTIONS" value="" />
                  <env key="_JAVA_OPTIONS" value="" />
                  <!-- Relative, since the variable is split at spaces. The worker writes it as it exits. -->
                  <env key="UDF_WORKER_JAVA_OPTIONS" value="-XX:TieredStopAtLevel=1 -XX:ArchiveClassesAtExit=../../../target/udf/lib/worker-classes-${java.specification.version}.jsa" />
                  <arg line="run Identity.java --set shutdownTimeoutMillis=30000 --input table.csv --output" />
                  <arg file="${project.build.directory}/rehearsal.csv" />
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <!-- Else Arrow warns that it finds its jar twice: Maven names it, and so does our manifest. -->
            <arrow.allocation.manager.type>Unsafe</arrow.allocation.manager.type>
            <!-- Else the first test's stderr has a warning about the logger in the worker's jar. -->
            <slf4j.internal.verbosity>ERROR</slf4j.internal.verbosity>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- For the workers of a command that runs in the test's own JVM. -->
            <UDF_WORKER_JAVA_OPTIONS>${quick.jvm.flags}</UDF_WORKER_JAVA_OPTIONS>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
