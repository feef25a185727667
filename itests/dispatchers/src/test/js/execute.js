// One Execute stream: Init, the payload's chunks, batches, and a terminator.

import { loadRowFunction } from "./row-function.js";

const FORMAT = "javascript-row";

class Refusal extends Error {}

export function execute(call) {
  let init;
  let applyToBatch;
  let failed = false;
  const pieces = [];

  function send(response) {
    if (!call.write(response)) {
      call.pause();
      call.once("drain", () => call.resume());
    }
  }

  function end(terminator) {
    call.off("data", receive);
    call.write({ control: terminator });
    call.end();
  }

  function load() {
    if (init.udf.format !== FORMAT) {
      throw new Refusal(`The payload's format is ${init.udf.format}, not ${FORMAT}.`);
    }
    const source = Buffer.concat(pieces).toString();
    applyToBatch = loadRowFunction(source, init.udf.name, init.inputSchema);
    send({ control: { init: {} } });
  }

  function advance({ control, data }) {
    if (data) {
      send({ data: { data: applyToBatch(data.data) } });
    } else if (control.init) {
      init = control.init;
      pieces.push(init.udf.payload ?? Buffer.alloc(0));
      if (!init.isChunkingPayload) {
        load();
      }
    } else if (control.payload) {
      pieces.push(control.payload.data);
      if (control.payload.last) {
        load();
      }
    } else if (control.finish) {
      end({ finish: {} });
    }
  }

  function fail(thrown) {
    failed = true;
    const error =
      thrown instanceof Refusal
        ? { protocol: { message: thrown.message } }
        : { user: { message: thrown.message, errorClass: thrown.name, traceback: thrown.stack } };
    send({ control: applyToBatch ? { error: { error } } : { init: { error } } });
  }

  // After an error, all that was already in flight is discarded until Cancel comes.
  function receive(request) {
    if (request.control?.cancel) {
      end({ cancel: {} });
    } else if (!failed) {
      try {
        advance(request);
      } catch (thrown) {
        fail(thrown);
      }
    }
  }

  call.on("data", receive);
}
