package io.udfdispatch.conformance.rules;

import io.udfdispatch.support.Words;
import java.util.List;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfRequest;

/** How a payload arrives, and how it is verified. */
final class PayloadRules {
  private PayloadRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
            "payload-unverified",
            "payload_size and payload_crc32 may be left out",
            PayloadRules::unverified),
        Rule.must("payload-one-chunk", "A payload in one chunk is taken", PayloadRules::oneChunk),
        Rule.must(
            "payload-many-chunks",
            "Chunks are joined in order",
            context -> echoesChunked(context, 0, Math.max(2, Math.min(16, size(context))))),
        Rule.must(
            "payload-inline-and-chunks",
            "Chunks are appended to the inline bytes",
            context -> echoesChunked(context, 1, 1)),
        Rule.must(
            "payload-last-awaited",
            "InitResponse waits for the last chunk",
            PayloadRules::lastAwaited),
        Rule.must(
            "size-inline",
            "A wrong payload_size is a ProtocolError",
            context ->
                context.open(resized(context, 1), "payload_size too high").awaitProtocolError()),
        Rule.must(
            "size-chunked",
            "A wrong payload_size is a ProtocolError when chunks exceed it",
            context -> refusesChunked(context, resized(context, -1), "payload_size too low")),
        Rule.must(
            "crc-inline",
            "A wrong payload_crc32 is a ProtocolError",
            context ->
                context.open(wrongCrc(context), "a wrong payload_crc32").awaitProtocolError()),
        Rule.must(
            "crc-chunked",
            "A wrong payload_crc32 is a ProtocolError for chunks too",
            context -> refusesChunked(context, wrongCrc(context), "a wrong payload_crc32")));
  }

  private static void unverified(RuleContext context) throws InterruptedException {
    Init.Builder init = context.init();
    init.getUdfBuilder().clearPayloadSize().clearPayloadCrc32();
    InitRules.echoes(context, init, "neither payload_size nor payload_crc32");
  }

  private static void oneChunk(RuleContext context) throws InterruptedException {
    if (size(context) > Requests.MAX_PIECE_BYTES) {
      throw new NotApplicable("the payload exceeds " + Words.bytes(Requests.MAX_PIECE_BYTES));
    }
    echoesChunked(context, 0, 1);
  }

  private static void lastAwaited(RuleContext context) throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(context.init(), 0, 2);
    int last = handshake.size() - 1;
    CheckedStream stream = context.open().send(handshake.subList(0, last));
    RuleViolation.unless(
        !stream.pause(stream.order()::initAnswered), "no InitResponse before the last chunk");
    stream.send(handshake.get(last)).awaitAcceptance().finish();
  }

  private static void echoesChunked(RuleContext context, int inlineBytes, int chunks)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(context.init(), inlineBytes, chunks);
    String remark = inlineBytes == 0 ? "" : "the payload's start inline";
    context.open().send(handshake, remark).awaitAcceptance().sendRows(3).finish();
  }

  private static void refusesChunked(RuleContext context, Init.Builder init, String remark)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(init, 0, 2);
    context.open().send(handshake, remark).awaitProtocolError();
  }

  private static int size(RuleContext context) {
    return context.init().getUdf().getPayload().size();
  }

  private static Init.Builder resized(RuleContext context, long change) {
    Init.Builder init = context.init();
    init.getUdfBuilder().setPayloadSize(size(context) + change);
    return init;
  }

  private static Init.Builder wrongCrc(RuleContext context) {
    Init.Builder init = context.init();
    init.getUdfBuilder().setPayloadCrc32(~init.getUdf().getPayloadCrc32());
    return init;
  }
}
