// A worker written from the .proto files alone. It keeps gRPC's stock limit of 4 MiB, and knows
// neither of the additions to Arrow on the wire.
//
//   node worker.js --protos FOLDER --id ID --connection PATH_OR_PORT

import { parseArgs } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";
import { execute } from "./execute.js";

const text = { type: "string" };
const { protos, connection } = parseArgs({
  options: { protos: text, id: text, connection: text },
}).values;

const definition = protoLoader.loadSync("udf_service.proto", {
  includeDirs: [protos],
  longs: Number,
  enums: String,
});
const server = new grpc.Server();

function manage({ request }, answer) {
  if (request.shutdown) {
    answer(null, { shutdown: {} });
    server.tryShutdown(() => process.exit(0));
  } else {
    answer(null, { heartbeat: {} });
  }
}

// This worker runs the code that it is sent, and any local user can reach a port.
function forTokenHolders(handler) {
  const token = process.env.UDF_DISPATCH_TOKEN;
  return (call, answer) => {
    if (!token || call.metadata.get("authorization")[0] === `Bearer ${token}`) {
      handler(call, answer);
    } else {
      call.emit("error", { code: grpc.status.UNAUTHENTICATED });
    }
  };
}

server.addService(definition["org.apache.spark.udf.worker.UdfWorker"], {
  Execute: forTokenHolders(execute),
  Manage: manage,
});
server.bindAsync(
  /^\d+$/.test(connection) ? `127.0.0.1:${connection}` : `unix:${connection}`,
  grpc.ServerCredentials.createInsecure(),
  (error) => {
    if (error) {
      throw error;
    }
  },
);
