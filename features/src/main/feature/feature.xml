<?xml version="1.0" encoding="UTF-8"?>
<!--
  Each PID has a config, so that Karaf makes a file for it, and saves changes there.

  The start levels give the order of stopping: applications (80, by default), then the dispatchers, which drain, and
  only then the manager, which would cancel every session at once.
-->
<features name="udf-dispatch-${project.version}" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">

  <feature name="udf-dispatch-core" version="${project.version}" description="UDF Dispatch: the API, the manager and the supervisor">
    <!-- Not in etc, where Karaf takes any NAME.json for a configuration, nor in data, which a clean start empties. -->
    <config name="io.udfdispatch.specifications">
      # The folder of the named specifications, each a file NAME.json.
      specificationDirectory = ${karaf.base}/udf/specifications
    </config>
    <config name="io.udfdispatch.manager">
      # The settings of sessions and dispatchers, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <config name="io.udfdispatch.supervisor">
      # The settings of workers and their pools, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <feature>scr</feature>
    <!-- What that feature names and Karaf's distribution lacks. Naming them here puts them in the KAR.
         Karaf fetches the last two even where it has no web console to install them for. -->
    <bundle dependency="true" start-level="30">mvn:org.osgi/org.osgi.service.component/1.5.1</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.felix/org.apache.felix.scr/2.2.6</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.karaf.scr/org.apache.karaf.scr.management/${karaf.version}</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.karaf.scr/org.apache.karaf.scr.state/${karaf.version}</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.felix/org.apache.felix.inventory/1.1.0</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.felix/org.apache.felix.webconsole.plugins.ds/2.2.0</bundle>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-api/${project.version}</bundle>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-protocol/${project.version}</bundle>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-supervisor/${project.version}</bundle>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-manager/${project.version}</bundle>
  </feature>

  <feature name="udf-dispatch-grpc" version="${project.version}" description="UDF Dispatch: the dispatchers grpc-direct and grpc-remote">
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="70">mvn:io.udfdispatch/udf-dispatch-grpc/${project.version}</bundle>
  </feature>

  <feature name="udf-dispatch-process" version="${project.version}" description="UDF Dispatch: the dispatcher process">
    <config name="io.udfdispatch.process">
      # The settings of the dispatcher process, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="70">mvn:io.udfdispatch/udf-dispatch-process/${project.version}</bundle>
  </feature>

  <feature name="udf-dispatch-sandbox" version="${project.version}" description="UDF Dispatch: the dispatcher sandbox">
    <config name="io.udfdispatch.sandbox">
      # The settings of the sandbox, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="70">mvn:io.udfdispatch/udf-dispatch-sandbox/${project.version}</bundle>
  </feature>

  <feature name="udf-dispatch-arrow" version="${project.version}" description="UDF Dispatch: Arrow Java, and sessions on its vectors">
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-arrow/${project.version}/jar/bundle</bundle>
  </feature>

  <feature name="udf-dispatch-functions" version="${project.version}" description="UDF Dispatch: the service Functions, with our workers">
    <feature version="${project.version}">udf-dispatch-process</feature>
    <bundle start-level="75">mvn:io.udfdispatch/udf-dispatch-functions/${project.version}/jar/bundle</bundle>
  </feature>

  <feature name="udf-dispatch-console" version="${project.version}" description="UDF Dispatch: shell commands, metrics and the status page">
    <config name="io.udfdispatch.console">
      # The settings of the status page and the health check, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <!-- Karaf keeps an earlier release's file. Without append, a new command would be missing there, and so open to all. -->
    <config name="org.apache.karaf.command.acl.udf" append="true">
      # The roles that may run each udf: command. One that is not listed is open to every user of the shell.
      cancel = manager, admin
      release = manager, admin
      logs = manager, admin
      page = manager, admin
      # These can run a program of the user's choice, or read any file.
      set = admin
      swap = admin
      explain = admin
    </config>
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="60">mvn:io.udfdispatch/udf-dispatch-console/${project.version}</bundle>
  </feature>

  <feature name="udf-dispatch-shuffle" version="${project.version}" description="UDF Dispatch: both ends of finalizing Spark's push-based shuffle">
    <config name="io.udfdispatch.shuffle.service">
      # The settings of the shuffle service, as NAME = VALUE. The command udf:settings lists them.
    </config>
    <config name="org.apache.karaf.command.acl.shuffle">
      # The roles that may run each shuffle: command. One that is not listed is open to every user of the shell.
      remove = manager, admin
      # This can connect to any host, and read any file.
      finalize = admin
    </config>
    <feature version="${core.range}">udf-dispatch-core</feature>
    <bundle start-level="70">mvn:io.udfdispatch/udf-dispatch-shuffle-coordinator/${project.version}</bundle>
    <bundle start-level="70">mvn:io.udfdispatch/udf-dispatch-shuffle-service/${project.version}</bundle>
  </feature>
</features>
