import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { WirecolError } from "../../errors.ts";
import type { Block } from "../../framing/types.ts";
import { addressBudget } from "../address-space.ts";
import type { Result } from "../read/stage.ts";
import { fromFailure, type Reply, type Request, type Work } from "./messages.ts";

/** Past this, the one thread that reads and writes cannot keep the others busy. */
const MAX_DEFAULT_THREADS = 8;

/** The input that pays for starting one more thread. */
const BYTES_PER_WORKER = 8 * 2 ** 20;

/** A worker's queue is full at two tasks and this size: enough to outlast a task on the main thread. */
const QUEUE_BYTES = 5 * 2 ** 20;

/** A worker makes few objects, yet over a long job V8 would grow their space to 32 MB. */
const YOUNG_GENERATION_MB = 12;

/** A task under way, on any thread. */
export interface Slot {
  readonly bytes: number;
  readonly results: Result[];
  done: boolean;
  failure?: { readonly error: unknown };
}

/** One worker, with the tasks that it has been sent. */
export class Thread {
  readonly worker: Worker;
  readonly queue: Slot[] = [];
  /** Works that it has yet to say it is ready for. */
  preparing = 0;
  work: Work | undefined;
  readonly #waiting = new BigInt64Array(new SharedArrayBuffer(8));

  constructor() {
    // The parent's own flags, such as --input-type, may not suit a worker.
    this.worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: this.#waiting,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
  }

  get hasRoom(): boolean {
    if (!this.work || this.preparing > 0) return false;
    return this.queue.length < 2 || this.queue.reduce((sum, slot) => sum + slot.bytes, 0) < QUEUE_BYTES;
  }

  assign(work: Work): void {
    if (this.work === work) return;
    this.work = work;
    this.preparing++;
    this.worker.postMessage({ work } satisfies Request);
  }

  send(slot: Slot, blocks: readonly Block[], transfer: ArrayBuffer[]): void {
    this.queue.push(slot);
    this.worker.postMessage({ blocks } satisfies Request, transfer);
  }

  receive(reply: Reply): void {
    if (reply.kind === "ready") this.preparing--;
    else if (reply.kind === "result") this.queue[0].results.push(reply.result);
    else {
      const slot = this.queue.shift() as Slot;
      slot.done = true;
      if (reply.kind === "failure") slot.failure = { error: fromFailure(reply.failure) };
    }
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
  readonly #maxWorkers: number;
  #wake: (() => void) | undefined;

  constructor(threads: number = Math.min(availableParallelism(), MAX_DEFAULT_THREADS)) {
    this.#maxWorkers = Math.min(threads, addressBudget()?.threads ?? threads) - 1;
  }

  growFor(inputBytes: number): void {
    const wanted = Math.min(this.#maxWorkers, Math.floor(inputBytes / BYTES_PER_WORKER));
    while (this.threads.length < wanted) this.threads.push(this.#start());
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

  #start(): Thread {
    const thread = new Thread();
    const died = (why: string, cause?: unknown): void => {
      const reason = `A worker thread died (${why}). If memory ran out, try --threads 1.`;
      this.failure ??= new WirecolError("limit", reason, {}, { cause });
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
