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
            probe -> echoesChunked(probe, 0, Math.max(2, Math.min(16, size(probe))))),
        Rule.must(
            "payload-inline-and-chunks",
            "Chunks are appended to the inline bytes",
            probe -> echoesChunked(probe, 1, 1)),
        Rule.must(
            "payload-last-awaited",
            "InitResponse waits for the last chunk",
            PayloadRules::lastAwaited),
        Rule.must(
            "size-inline",
            "A wrong payload_size is a ProtocolError",
            probe -> probe.open(resized(probe, 1), "payload_size too high").awaitProtocolError()),
        Rule.must(
            "size-chunked",
            "A wrong payload_size is a ProtocolError when chunks exceed it",
            probe -> refusesChunked(probe, resized(probe, -1), "payload_size too low")),
        Rule.must(
            "crc-inline",
            "A wrong payload_crc32 is a ProtocolError",
            probe -> probe.open(wrongCrc(probe), "a wrong payload_crc32").awaitProtocolError()),
        Rule.must(
            "crc-chunked",
            "A wrong payload_crc32 is a ProtocolError for chunks too",
            probe -> refusesChunked(probe, wrongCrc(probe), "a wrong payload_crc32")));
  }

  private static void unverified(Probe probe) throws InterruptedException {
    Init.Builder init = probe.requests().init();
    init.getUdfBuilder().clearPayloadSize().clearPayloadCrc32();
    InitRules.echoes(probe, init, "neither payload_size nor payload_crc32");
  }

  private static void oneChunk(Probe probe) throws InterruptedException {
    if (size(probe) > Requests.MAX_PIECE_BYTES) {
      throw new NotApplicable("the payload exceeds " + Words.bytes(Requests.MAX_PIECE_BYTES));
    }
    echoesChunked(probe, 0, 1);
  }

  private static void lastAwaited(Probe probe) throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(probe.requests().init(), 0, 2);
    int last = handshake.size() - 1;
    Dialogue dialogue = probe.open().send(handshake.subList(0, last));
    Breach.unless(
        !dialogue.pause(dialogue.order()::initAnswered), "no InitResponse before the last chunk");
    dialogue.send(handshake.get(last)).awaitAcceptance().finish();
  }

  private static void echoesChunked(Probe probe, int inlineBytes, int chunks)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(probe.requests().init(), inlineBytes, chunks);
    String remark = inlineBytes == 0 ? "" : "the payload's start inline";
    probe.open().send(handshake, remark).awaitAcceptance().sendRows(3).finish();
  }

  private static void refusesChunked(Probe probe, Init.Builder init, String remark)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(init, 0, 2);
    probe.open().send(handshake, remark).awaitProtocolError();
  }

  private static int size(Probe probe) {
    return probe.requests().init().getUdf().getPayload().size();
  }

  private static Init.Builder resized(Probe probe, long change) {
    Init.Builder init = probe.requests().init();
    init.getUdfBuilder().setPayloadSize(size(probe) + change);
    return init;
  }

  private static Init.Builder wrongCrc(Probe probe) {
    Init.Builder init = probe.requests().init();
    init.getUdfBuilder().setPayloadCrc32(~init.getUdf().getPayloadCrc32());
    return init;
  }
}
