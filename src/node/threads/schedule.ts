import { setImmediate as nextTurn } from "node:timers/promises";
import { type Result, type TaskRunner, taskBuffers } from "../read/stage.ts";
import type { Task } from "../read/tasks.ts";
import { MAX_WAITING_BYTES, type Work } from "./messages.ts";
import type { Pool, Slot, Thread } from "./pool.ts";

/** No more is read while this much input is being worked on, which only huge records bring about. */
const MAX_BYTES_UNDER_WAY = 256 * 2 ** 20;

interface Entry extends Slot {
  readonly task: Task;
  /** Absent for a task of the main thread. */
  readonly thread?: Thread;
}

/**
 * Runs tasks on the workers and, when those have enough to do, on this thread. Results and failures come in the
 * order of the tasks, so nothing that the caller sees depends on who ran what.
 */
export async function* runInOrder(
  tasks: AsyncIterator<Task>,
  run: TaskRunner,
  work: () => Work,
  pool: Pool,
  signal: AbortSignal | undefined,
): AsyncGenerator<[Task, Result]> {
  const entries: Entry[] = [];
  const feed = new Feed(tasks, () => pool.wake());
  let own: { entry: Entry; results: Iterator<Result> } | undefined;
  let ownWaiting = 0;
  let bytesRead = 0;
  let bytesUnderWay = 0;

  const begin = (thread?: Thread): Entry => {
    const task = feed.take();
    const entry = { task, thread, bytes: task.bytes, results: [], done: false };
    entries.push(entry);
    bytesUnderWay += task.bytes;
    bytesRead += task.bytes;
    pool.growFor(bytesRead);
    return entry;
  };

  while (entries.length > 0 || !feed.ended) {
    for (const thread of pool.threads) thread.assign(work());
    if (bytesUnderWay < MAX_BYTES_UNDER_WAY) feed.request();
    // Lets in replies, signals and the task just requested.
    await nextTurn();
    signal?.throwIfAborted();
    if (pool.failure) throw pool.failure;

    const head = entries.at(0);
    const thread = feed.ready ? pool.idlest() : undefined;
    if (thread) {
      const entry = begin(thread);
      thread.send(entry, entry.task.blocks, taskBuffers(entry.task.blocks));
    } else if (head && head.results.length > 0) {
      const result = head.results.shift() as Result;
      yield [head.task, result];
      if (head.thread) head.thread.release(result);
      else ownWaiting -= result.size;
    } else if (head?.done) {
      if (head.failure) throw head.task.explain(head.failure.error);
      bytesUnderWay -= head.bytes;
      entries.shift();
    } else if ((own || feed.ready) && ownWaiting <= MAX_WAITING_BYTES) {
      if (!own) {
        const entry = begin();
        own = { entry, results: run(entry.task.blocks) };
      }
      ownWaiting += step(own.entry, own.results);
      if (own.entry.done) own = undefined;
    } else if (head || !feed.ended) await pool.sleep();
  }
  if (feed.failure) throw feed.failure.error;
}

/** Makes a task's next result, and returns its size. */
function step(slot: Slot, results: Iterator<Result>): number {
  try {
    const { done, value } = results.next();
    if (!done) {
      slot.results.push(value);
      return value.size;
    }
  } catch (error) {
    slot.failure = { error };
  }
  slot.done = true;
  return 0;
}

/** Reads one task ahead without making anyone wait for it, since a pipe may pause while results are due. */
class Feed {
  ended = false;
  failure: { readonly error: unknown } | undefined;
  #task: Task | undefined;
  #requested = false;
  readonly #tasks: AsyncIterator<Task>;
  readonly #onChange: () => void;

  constructor(tasks: AsyncIterator<Task>, onChange: () => void) {
    this.#tasks = tasks;
    this.#onChange = onChange;
  }

  get ready(): boolean {
    return this.#task !== undefined;
  }

  request(): void {
    if (!this.#requested) void this.#read();
  }

  take(): Task {
    const task = this.#task as Task;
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
