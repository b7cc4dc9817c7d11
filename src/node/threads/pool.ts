import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import { WirecolError } from "../../errors.ts";
import type { Block } from "../../framing/types.ts";
import { type Notice, notice } from "../../pipeline/notice.ts";
import type { RemoteDecoder, RemoteStage, Result } from "../../pipeline/stage.ts";
import { addressBudget } from "../address-space.ts";
import type { Reply, Request } from "./messages.ts";

/** Past this, the one thread that reads and writes cannot keep the others busy. */
const MAX_DEFAULT_THREADS = 8;

/** The input that pays for starting one more thread. */
const BYTES_PER_WORKER = 8 * 2 ** 20;

/** A worker's queue is full at two tasks and this size: enough to outlast a task on the main thread. */
const QUEUE_BYTES = 5 * 2 ** 20;

/** A worker makes few objects, yet over a long job V8 would grow their space to 32 MB. */
const YOUNG_GENERATION_MB = 12;

/** The file of a worker, unless the library has been put into a bundle without it. */
export function workerScript(name: string): URL | undefined {
  // In a CommonJS bundle `import.meta` is empty.
  const script = import.meta.url ? new URL(name, import.meta.url) : undefined;
  return script && existsSync(script) ? script : undefined;
}

/** A task under way, on any thread. */
export interface RunningTask {
  readonly bytes: number;
  readonly results: Result[];
  done: boolean;
  /** Set when its pass has ended early, so that nobody will take its results. */
  abandoned?: boolean;
}

/** One worker, with the tasks that it has been sent. */
export class Thread {
  readonly worker: Worker;
  readonly queue: RunningTask[] = [];
  /** How many stages it has yet to say it is ready for. */
  preparing = 0;
  stage: RemoteStage | undefined;
  #descriptorSet: Uint8Array | undefined;
  #decoder: object | undefined;
  readonly #waiting = new BigInt64Array(new SharedArrayBuffer(8));

  constructor(script: URL) {
    // The parent's own flags, such as --input-type, may not suit a worker.
    this.worker = new Worker(script, {
      workerData: this.#waiting,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
  }

  get hasRoom(): boolean {
    if (!this.stage || this.preparing > 0) return false;
    return this.queue.length < 2 || this.queue.reduce((sum, task) => sum + task.bytes, 0) < QUEUE_BYTES;
  }

  compile({ descriptorSet, ...decoder }: RemoteDecoder): void {
    const isNewSchema = descriptorSet !== this.#descriptorSet;
    if (!isNewSchema && isDeepStrictEqual(decoder, this.#decoder)) return;
    [this.#descriptorSet, this.#decoder] = [descriptorSet, decoder];
    this.worker.postMessage({ decoder, descriptorSet: isNewSchema ? descriptorSet : undefined } satisfies Request);
  }

  assign(stage: RemoteStage): void {
    if (this.stage === stage) return;
    this.compile(stage.decoder);
    this.stage = stage;
    this.preparing++;
    this.worker.postMessage({ stage: stage.spec } satisfies Request);
  }

  send(task: RunningTask, blocks: readonly Block[], transfer: ArrayBuffer[]): void {
    this.queue.push(task);
    this.worker.postMessage({ blocks } satisfies Request, transfer);
  }

  receive(reply: Reply): void {
    if (reply.kind === "ready") this.preparing--;
    else if (reply.kind !== "result") (this.queue.shift() as RunningTask).done = true;
    else if (this.queue[0].abandoned) this.release(reply.result);
    else this.queue[0].results.push(reply.result);
  }

  /** Says that one of its results has had its turn. */
  release({ size }: Result): void {
    Atomics.sub(this.#waiting, 0, BigInt(size));
    Atomics.notify(this.#waiting, 0);
  }
}

/** The worker threads of one job. It starts them as the input proves large enough. */
export class Pool {
  readonly threads: Thread[] = [];
  /** Set once a worker has died. */
  failure: WirecolError | undefined;
  readonly #onNotice: ((notice: Notice) => void) | undefined;
  #maxWorkers: number;
  #wake: (() => void) | undefined;

  constructor(
    threads: number = Math.min(availableParallelism(), MAX_DEFAULT_THREADS),
    onNotice?: (notice: Notice) => void,
  ) {
    this.#onNotice = onNotice;
    this.#maxWorkers = Math.min(threads, addressBudget()?.threads ?? threads) - 1;
  }

  get allowsWorkers(): boolean {
    return this.#maxWorkers > 0;
  }

  growFor(inputBytes: number): void {
    const wanted = Math.min(this.#maxWorkers, Math.floor(inputBytes / BYTES_PER_WORKER));
    if (this.threads.length >= wanted) return;
    const script = workerScript("wirecol-worker.js");
    if (script) {
      while (this.threads.length < wanted) this.threads.push(this.#start(script));
      return;
    }
    this.#maxWorkers = 0;
    this.#onNotice?.(
      notice("info", "wirecol runs on one thread inside a bundle. For more, keep the package external."),
    );
  }

  precompile(remote: () => RemoteDecoder): void {
    for (const thread of this.threads) thread.compile(remote());
  }

  assign(remote: () => RemoteStage): void {
    for (const thread of this.threads) thread.assign(remote());
  }

  /** The worker with the least to do, if any has room. */
  idlest(): Thread | undefined {
    return this.threads.filter((thread) => thread.hasRoom).sort((a, b) => a.queue.length - b.queue.length)[0];
  }

  /** Waits for word from a worker, or for {@link wake}. Only meanwhile do workers keep the process alive. */
  async sleep(): Promise<void> {
    for (const { worker } of this.threads) worker.ref();
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
    for (const { worker } of this.threads) worker.unref();
  }

  wake(): void {
    this.#wake?.();
  }

  close(): void {
    for (const { worker } of this.threads) void worker.terminate();
    this.wake();
  }

  #start(script: URL): Thread {
    const thread = new Thread(script);
    const died = (why: string, cause?: unknown): void => {
      const advice = [{ purpose: "If memory ran out, try", options: { threads: 1 } }];
      this.failure ??= new WirecolError("limit", `A worker thread died (${why}).`, {}, { cause, advice });
      this.wake();
    };
    thread.worker
      .on("message", (reply: Reply) => {
        thread.receive(reply);
        this.wake();
      })
      .on("error", (error) => died(error.message, error))
      .on("messageerror", (error) => died(error.message, error))
      .on("exit", (status) => died(`status ${status}`))
      .unref();
    return thread;
  }
}
