<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.udfdispatch</groupId>
    <artifactId>udf-dispatch</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>udf-dispatch-spark</artifactId>
  <name>UDF Dispatch for Spark</name>
  <description>One jar for spark.plugins and spark.sql.extensions, with the platform and the Python worker inside.</description>

  <properties>
    <api.sources>io/udfdispatch/spark/*.java</api.sources>
    <test.jvm.flags>${spark.jvm.flags}</test.jvm.flags>
    <python.module>${project.basedir}/../../workers/python</python.module>
    <python.package>${project.build.directory}/python</python.package>
  </properties>

  <!-- Those that go into the jar are optional, so that its users do not get them a second time. -->
  <dependencies>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-embedded</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow</artifactId>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>org.apache.arrow</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-arrow-validation</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-worker-python</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.udfdispatch</groupId>
      <artifactId>udf-dispatch-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>udf-dispatch-spark</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the shaded jar, and keep its old bundles. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.udfdispatch:*</include>
                  <include>org.apache.felix:org.apache.felix.framework</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/LICENSE</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/NOTICE</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- Ours, in place of Felix's, which META-INF/licenses has. -->
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${project.basedir}/../../LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/NOTICE</resource>
                  <file>${project.basedir}/../../NOTICE</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>carry-python-worker</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="zip" value="${project.build.outputDirectory}/io/udfdispatch/spark/executor/udf-python.zip"/>
                <delete file="${zip}" quiet="true"/>
                <zip destfile="${zip}" basedir="${python.module}/target/udf-python" excludes="**/__pycache__/**"/>
              </target>
            </configuration>
          </execution>
          <!-- What pip installs, and the wheel is built from: the Python package with this jar in it. -->
          <execution>
            <id>python-package</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${python.package}" quiet="true"/>
                <copy todir="${python.package}">
                  <fileset dir="${python.module}" includes="pyproject.toml,README.md,target/udf-python/**" excludes="**/__pycache__/**"/>
                </copy>
                <copy todir="${python.package}/legal" flatten="true">
                  <fileset dir="${project.basedir}/../.." includes="LICENSE,NOTICE,release/licenses/*"/>
                </copy>
                <copy file="${project.build.directory}/${project.build.finalName}.jar" todir="${python.package}/target/udf-python/udfdispatch/spark"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
