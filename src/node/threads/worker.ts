import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { compile } from "../../decoder/compile.ts";
import { Schema } from "../../schema/schema.ts";
import { prepareStage, resultBuffers, type TaskRunner } from "../read/stage.ts";
import { MAX_WAITING_BYTES, type Reply, type Request, toFailure, type Work } from "./messages.ts";

const port = parentPort as MessagePort;
/** The size of the results that the main thread has yet to take. It counts down, and this thread up. */
const waiting = workerData as BigInt64Array;
let run: TaskRunner;

port.on("message", async (request: Request): Promise<void> => {
  // A failure here is not the data's, and ends the thread.
  if ("work" in request) return prepare(request.work);
  try {
    for (const result of run(request.blocks)) {
      Atomics.add(waiting, 0, BigInt(result.size));
      reply({ kind: "result", result }, resultBuffers(result));
      for (let bytes = Atomics.load(waiting, 0); bytes > MAX_WAITING_BYTES; bytes = Atomics.load(waiting, 0)) {
        Atomics.wait(waiting, 0, bytes);
      }
    }
    reply({ kind: "done" });
  } catch (error) {
    reply({ kind: "failure", failure: toFailure(error) });
  }
});

async function prepare({ descriptorSet, stage, ...selection }: Work): Promise<void> {
  run = await prepareStage(compile({ schema: Schema.fromDescriptorSet(descriptorSet), ...selection }), stage);
  reply({ kind: "ready" });
}

function reply(message: Reply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
}
