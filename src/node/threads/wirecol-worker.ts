// The file has our name in it because it is looked for beside whatever bundle the library may have been put into.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Batch } from "../../columns/batch.ts";
import { compileVariant, tableReaderOf } from "../../decoder/compile.ts";
import type { Decoder } from "../../decoder/types.ts";
import { loadCodecs } from "../../framing/expand.ts";
import type { Block } from "../../framing/types.ts";
import { makeStage, pieceBuffers } from "../../pipeline/make-stage.ts";
import type { Result, Stage } from "../../pipeline/stage.ts";
import { Schema } from "../../schema/schema.ts";
import { free } from "../memory.ts";
import { MAX_WAITING_BYTES, type Reply, type Request } from "./messages.ts";

const port = parentPort as MessagePort;
/** The size of the results that the main thread has yet to take. It counts down, and this thread up. */
const waiting = workerData as BigInt64Array;
let schema: Schema;
let decoder: Decoder;
let stage: Stage;
let handled = Promise.resolve();

// A stage reports bad data as a result. Whatever it throws ends the thread, and with it the job.
port.on("message", (request: Request): void => {
  // A thread that starts late gets the stages of several passes at once, and the last must win.
  handled = handled.then(() => ("blocks" in request ? run(request.blocks) : prepare(request)));
});

async function run(blocks: readonly Block[]): Promise<void> {
  await loadCodecs(blocks.flatMap(({ compressions = [] }) => compressions));
  for (const result of stage(blocks)) {
    Atomics.add(waiting, 0, BigInt(result.size));
    send(result);
    for (let bytes = Atomics.load(waiting, 0); bytes > MAX_WAITING_BYTES; bytes = Atomics.load(waiting, 0)) {
      Atomics.wait(waiting, 0, bytes);
    }
  }
  reply({ kind: "done" });
}

async function prepare(request: Exclude<Request, { blocks: unknown }>): Promise<void> {
  if ("stage" in request) {
    stage = await makeStage(decoder, request.stage, free);
    return reply({ kind: "ready" });
  }
  const { variant, ...selection } = request.decoder;
  if (request.descriptorSet) schema = Schema.fromDescriptorSet(request.descriptorSet);
  decoder = compileVariant({ schema, ...selection }, variant);
  // Results are taken in order, so a first task that had to wait for this would hold up the other threads.
  tableReaderOf(decoder).engines();
}

function send(result: Result): void {
  const batch = result.batch && Batch.from(result.batch);
  const transfer = batch?.buffers() ?? (result.piece && pieceBuffers(result.piece));
  reply({ kind: "result", result: { ...result, batch: batch?.toData() } }, transfer);
}

function reply(message: Reply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
}
