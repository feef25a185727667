package io.udfdispatch.protocol.specification;

import static io.udfdispatch.protocol.specification.SpecificationFiles.invalid;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import java.time.Duration;
import java.util.Map;
import org.apache.spark.udf.worker.DirectWorker;
import org.apache.spark.udf.worker.ProcessCallable;
import org.apache.spark.udf.worker.UDFProtoCommunicationPattern;
import org.apache.spark.udf.worker.UDFWorkerDataFormat;
import org.apache.spark.udf.worker.UDFWorkerProperties;
import org.apache.spark.udf.worker.UDFWorkerSpecification;
import org.apache.spark.udf.worker.WorkerCapabilities;
import org.apache.spark.udf.worker.WorkerEnvironment;

/** Spark's specification message as ours, with a check on the fields that Spark requires. */
final class SpecificationMapping {
  private SpecificationMapping() {}

  static WorkerSpecification convert(
      UDFWorkerSpecification message, Map<String, String> properties) {
    WorkerSpecification.Builder builder = WorkerSpecification.builder();
    properties.forEach(builder::property);
    addCapabilities(builder, message.getCapabilities());
    addEnvironment(builder, message.getEnvironment());
    if (message.hasDirect()) {
      addWorker(
          builder, message.getDirect(), properties.containsKey(WorkerSpecification.TRANSPORT));
    }
    return builder.build();
  }

  private static void addCapabilities(
      WorkerSpecification.Builder builder, WorkerCapabilities capabilities) {
    if (!capabilities.getSupportedDataFormatsList().contains(UDFWorkerDataFormat.ARROW)
        || !capabilities
            .getSupportedCommunicationPatternsList()
            .contains(UDFProtoCommunicationPattern.BIDIRECTIONAL_STREAMING)) {
      throw invalid(
          "\"capabilities\" must hold \"supportedDataFormats\": [\"ARROW\"] and \"supportedCommunicationPatterns\": [\"BIDIRECTIONAL_STREAMING\"].");
    }
    builder
        .supportsReuse(capabilities.getSupportsReuse())
        .supportsConcurrentUdfs(capabilities.getSupportsConcurrentUdfs());
  }

  private static void addEnvironment(
      WorkerSpecification.Builder builder, WorkerEnvironment environment) {
    if (environment.hasEnvironmentVerification()) {
      builder.verification(command(environment.getEnvironmentVerification()));
    }
    if (environment.hasInstallation()) {
      builder.installation(command(environment.getInstallation()));
    }
    if (environment.hasEnvironmentCleanup()) {
      builder.cleanup(command(environment.getEnvironmentCleanup()));
    }
  }

  private static void addWorker(
      WorkerSpecification.Builder builder, DirectWorker worker, boolean transportWrittenOut) {
    UDFWorkerProperties properties = worker.getProperties();
    builder
        .runner(command(worker.getRunner()))
        .initializationTimeout(Duration.ofMillis(properties.getInitializationTimeoutMs()))
        .gracefulTerminationTimeout(
            Duration.ofMillis(properties.getGracefulTerminationTimeoutMs()));
    switch (properties.getConnection().getTransportCase()) {
      case UNIX_DOMAIN_SOCKET -> builder.connection(Connection.UNIX_DOMAIN_SOCKET);
      case TCP -> builder.connection(Connection.TCP);
      case TRANSPORT_NOT_SET -> {
        if (!transportWrittenOut) {
          throw invalid(
              "\"direct.properties.connection\" must be {\"unixDomainSocket\": {}} or {\"tcp\": {}}.");
        }
      }
    }
  }

  private static Command command(ProcessCallable callable) {
    return Command.of(callable.getCommandList())
        .withArguments(callable.getArgumentsList())
        .withEnvironment(callable.getEnvironmentVariablesMap());
  }
}
