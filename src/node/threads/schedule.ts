import { setImmediate as nextTurn } from "node:timers/promises";
import { blockBuffers, isHuge } from "../../framing/block-memory.ts";
import type { RemoteStage, Result, Stage, Task } from "../../pipeline/stage.ts";
import { MAX_WAITING_BYTES } from "./messages.ts";
import type { Pool, RunningTask, Thread } from "./pool.ts";

/** No more is read while this much input is being worked on, which only huge records bring about. */
const MAX_BYTES_UNDER_WAY = 256 * 2 ** 20;

interface Entry<T> extends RunningTask {
  readonly task: T;
  /** Absent for a task of the main thread. */
  readonly thread?: Thread;
}

/**
 * Runs tasks on the workers and, when those have enough to do, on this thread. Results and errors come in the
 * order of the tasks, so nothing that the caller sees depends on who ran what.
 */
export async function* runInOrder<T extends Task>(
  tasks: AsyncIterator<T>,
  stage: Stage,
  remote: () => RemoteStage,
  pool: Pool,
  signal: AbortSignal | undefined,
): AsyncGenerator<[T, Result]> {
  const entries: Entry<T>[] = [];
  const feed = new Feed(tasks, () => pool.wake());
  let own: { entry: Entry<T>; results: Iterator<Result> } | undefined;
  let ownWaiting = 0;
  let bytesRead = 0;
  let bytesUnderWay = 0;

  const begin = (thread?: Thread): Entry<T> => {
    const task = feed.take();
    const entry = { task, thread, bytes: task.bytes, results: [], done: false };
    entries.push(entry);
    bytesUnderWay += task.bytes;
    bytesRead += task.bytes;
    pool.growFor(bytesRead);
    return entry;
  };

  try {
    while (entries.length > 0 || !feed.ended) {
      pool.assign(remote);
      if (bytesUnderWay < MAX_BYTES_UNDER_WAY) feed.request();
      // Lets in replies, signals and the task just requested.
      await nextTurn();
      signal?.throwIfAborted();
      if (pool.failure) throw pool.failure;

      const head = entries.at(0);
      // What is made of a huge record may lie in memory that cannot be transferred.
      const thread = feed.ready && !feed.ready.blocks.some(isHuge) ? pool.idlest() : undefined;
      if (thread) {
        const entry = begin(thread);
        thread.send(entry, entry.task.blocks, [...new Set(entry.task.blocks.flatMap(blockBuffers))]);
      } else if (head && head.results.length > 0) {
        const [result] = head.results;
        yield [head.task, result];
        head.results.shift();
        if (head.thread) head.thread.release(result);
        else ownWaiting -= result.size;
      } else if (head?.done) {
        bytesUnderWay -= head.bytes;
        entries.shift();
      } else if ((own || feed.ready) && ownWaiting <= MAX_WAITING_BYTES) {
        if (!own) {
          const entry = begin();
          own = { entry, results: stage(entry.task.blocks)[Symbol.iterator]() };
        }
        ownWaiting += step(own.entry, own.results);
        if (own.entry.done) own = undefined;
      } else if (head || !feed.ended) await pool.sleep();
    }
  } finally {
    // A worker that is left waiting for its results to be taken could not start on a later pass.
    for (const entry of entries) {
      entry.abandoned = true;
      for (const result of entry.results) entry.thread?.release(result);
    }
    // Not awaited: a read may be waiting on a pipe, which only the end of the job closes.
    tasks.return?.().catch(() => {});
  }
  if (feed.failure) throw feed.failure.error;
}

/** Makes a task's next result, and returns its size. */
function step(task: RunningTask, results: Iterator<Result>): number {
  const { done, value } = results.next();
  if (done) task.done = true;
  else task.results.push(value);
  return done ? 0 : value.size;
}

/** Reads one task ahead without making anyone wait for it, since a pipe may pause while results are due. */
class Feed<T> {
  ended = false;
  failure: { readonly error: unknown } | undefined;
  #task: T | undefined;
  #requested = false;
  readonly #tasks: AsyncIterator<T>;
  readonly #onChange: () => void;

  constructor(tasks: AsyncIterator<T>, onChange: () => void) {
    this.#tasks = tasks;
    this.#onChange = onChange;
  }

  get ready(): T | undefined {
    return this.#task;
  }

  request(): void {
    if (!this.#requested) void this.#read();
  }

  take(): T {
    const task = this.#task as T;
    this.#task = undefined;
    this.#requested = false;
    return task;
  }

  async #read(): Promise<void> {
    this.#requested = true;
    try {
      const { done, value } = await this.#tasks.next();
      if (done) this.ended = true;
      else this.#task = value;
    } catch (error) {
      this.failure = { error };
      this.ended = true;
    }
    this.#onChange();
  }
}
