package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfPayload;
import org.apache.spark.udf.worker.UdfRequest;

/** Which Init a worker takes, and which it refuses. */
final class InitRules {
  private static final int UNKNOWN_NUMBER = 19_999_999;

  /** Far from the numbers that the protocol has reserved for later revisions. */
  static final UnknownFieldSet UNKNOWN_FIELD =
      UnknownFieldSet.newBuilder()
          .addField(UNKNOWN_NUMBER, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
          .build();

  private InitRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.should(
            "version-unset",
            "An Init without protocol_version is taken as version 1",
            context ->
                echoes(context, context.init().clearProtocolVersion(), "no protocol_version")),
        Rule.should(
            "version-unsupported",
            "An unknown protocol_version is a ProtocolError",
            context ->
                context
                    .open(
                        context.init().setProtocolVersion(UNKNOWN_NUMBER),
                        "protocol_version " + UNKNOWN_NUMBER)
                    .awaitProtocolError()),
        Rule.must(
            "format-unspecified",
            "An Init without data_format is refused",
            context ->
                context.open(context.init().clearDataFormat(), "no data_format").awaitRefusal()),
        Rule.must(
            "format-unknown",
            "An unknown data_format is refused",
            context ->
                context
                    .open(
                        context.init().setDataFormatValue(UNKNOWN_NUMBER),
                        "data_format " + UNKNOWN_NUMBER)
                    .awaitRefusal()),
        Rule.should(
            "udf-missing",
            "An Init without a function is refused",
            context -> context.open(context.init().clearUdf(), "no udf").awaitRefusal()),
        Rule.must(
            "init-failure",
            "A payload that does not load is reported in InitResponse, and Cancel is answered",
            InitRules::failure),
        Rule.should(
            "init-context",
            "A time zone, and unknown keys in session_conf and task_context, are taken",
            InitRules::context),
        Rule.should("unknown-fields", "Unknown fields are ignored", InitRules::unknownFields));
  }

  static void echoes(RuleContext context, Init.Builder init, String remark)
      throws InterruptedException {
    context.open(init, remark).awaitAcceptance().sendRows(3).finish();
  }

  private static void failure(RuleContext context) throws InterruptedException {
    UdfPayload.Builder nonsense =
        UdfPayload.newBuilder()
            .setFormat("no-such-format")
            .setPayload(ByteString.fromHex("ff00ff"));
    CheckedStream stream =
        context
            .open(context.init().setUdf(nonsense), "a payload of no known format")
            .awaitInitResponse("InitResponse")
            .cancel();
    if (stream.order().accepted()) {
      throw new NotApplicable("the worker accepted a payload of nonsense");
    }
  }

  private static void context(RuleContext context) throws InterruptedException {
    Init.Builder init =
        context
            .init()
            .setTimezone("America/Los_Angeles")
            .putSessionConf("udfdispatch.check.unknown", "1")
            .putTaskContext("udfdispatch.check.unknown", "1");
    echoes(context, init, "timezone, session_conf and task_context");
  }

  private static void unknownFields(RuleContext context) throws InterruptedException {
    String remark = "an unknown field";
    Init.Builder init = context.init().setUnknownFields(UNKNOWN_FIELD);
    init.getUdfBuilder().setUnknownFields(UNKNOWN_FIELD);
    CheckedStream session = context.open(init, remark).awaitAcceptance();
    UdfRequest.Builder batch = session.batch(3).toBuilder().setUnknownFields(UNKNOWN_FIELD);
    batch.getDataBuilder().setUnknownFields(UNKNOWN_FIELD);
    session.send(List.of(batch.build()), remark).finish();
  }
}
