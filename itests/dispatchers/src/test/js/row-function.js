// Applies a function from row to row to bare Arrow messages, with Arrow's JavaScript library.

import { runInThisContext } from "node:vm";
import { Table, tableFromIPC, tableToIPC, vectorFromArray } from "apache-arrow";

// A continuation marker and a length. With a length of zero, it ends a stream.
const PREFIX_BYTES = 8;

/** Returns a function from one RecordBatch message to another with the same schema. */
export function loadRowFunction(source, filename, schemaMessage) {
  const mapRow = runInThisContext(source, { filename });
  return (batchMessage) => {
    const input = tableFromIPC(Buffer.concat([schemaMessage, batchMessage]));
    const rows = input.toArray().map((row) => mapRow(row.toJSON()));
    const columns = input.schema.fields.map(({ name, type }) => {
      const values = rows.map((row) => row[name]);
      return [name, vectorFromArray(values, type)];
    });
    return bareBatch(Buffer.from(tableToIPC(new Table(Object.fromEntries(columns)), "stream")));
  };
}

/** Cuts the schema and the end marker off a stream of one batch. */
function bareBatch(stream) {
  return stream.subarray(PREFIX_BYTES + stream.readInt32LE(4), -PREFIX_BYTES);
}
