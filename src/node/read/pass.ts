import { childFields, type Field } from "../../columns/types.ts";
import type { Decoder } from "../../decoder/types.ts";
import type { Framing } from "../../framing/types.ts";
import { addCounts, noCounts } from "../../stream/counts.ts";
import { SchemaCheck } from "../../stream/schema-check.ts";
import type { Input as Opened } from "../../stream/types.ts";
import type { ReadOptions } from "../options.ts";
import { MAX_WAITING_BYTES, type Work } from "../threads/messages.ts";
import { runInOrder } from "../threads/schedule.ts";
import type { Session } from "./session.ts";
import { type Share, shareBytes } from "./shard.ts";
import { type Goal, prepareStage, type Result, type Stage } from "./stage.ts";
import { readTasks, type Task } from "./tasks.ts";

/** Every column of every batch costs time, with values or without, so a wide schema gets batches of this much a column. */
const MIN_COLUMN_BYTES = 16 * 1024;

export interface Pass extends Pick<Stage, "occurrence"> {
  readonly decoder: Decoder;
  readonly goal: Goal;
  readonly shares: readonly Share[];
  readonly blockBytes?: number;
  readonly batchBytes?: number;
  /** Whether rows from a pipe must be handed on as they come. */
  readonly live?: boolean;
  readonly onOpen?: (opened: Opened) => void;
}

/** Reads the shares once, on as many threads as help, and yields the results in order. */
export async function* runPass(session: Session, pass: Pass): AsyncGenerator<[Task, Result]> {
  const { inputs, options, pool, signal } = session;
  const { decoder, goal, shares, occurrence, blockBytes = 2 ** 20, live = false } = pass;
  const batchBytes = Math.max(pass.batchBytes ?? 2 ** 24, countColumns(decoder.fields) * MIN_COLUMN_BYTES);
  const { framing, confluent, onError, trustLengths, withSource, batchRows = 2 ** 20 } = options;
  const scanning = goal.kind === "features" || goal.kind === "occurrence";
  const stage = { goal, occurrence, decode: { confluent, onError, withSource, batchBytes, batchRows } };
  let work: Work | undefined;
  const describeWork = (): Work => {
    work ??= toWork(decoder, stage);
    return work;
  };
  for (const thread of pool.threads) thread.assign(describeWork());

  const onOpen = pass.onOpen ?? (scanning ? (): void => {} : framingNotifier(options));
  const settings = { framing, confluent, onError, trustLengths, blockBytes, signal, live };
  const tasks = readTasks(inputs, shares, decoder, { ...settings, onOpen });
  const sizes = shares.map((share) => shareBytes(share, inputs[share.index]) ?? Number.NaN);
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0) || null;
  const check = new SchemaCheck(decoder, options);
  const total = noCounts();
  // Rows that look like a wrong message type are held back until the check has had its say.
  let held: [Task, Result][] = [];
  let heldBytes = 0;
  try {
    for await (const [task, result] of runInOrder(
      tasks,
      await prepareStage(decoder, stage),
      describeWork,
      pool,
      signal,
    )) {
      for (const { block, counts } of result.reports) {
        check.add(counts, task.origins[block]);
        addCounts(total, counts);
      }
      options.onProgress?.({
        phase: scanning ? "scanning" : "reading",
        bytes: task.progress,
        totalBytes,
        rows: total.rows,
      });
      held.push([task, result]);
      heldBytes += result.size;
      if (check.suspect && heldBytes < 4 * MAX_WAITING_BYTES) continue;
      yield* held;
      [held, heldBytes] = [[], 0];
    }
  } finally {
    // Not awaited: a read may be waiting on a pipe, which only the end of the session closes.
    tasks.return(undefined).catch(() => {});
  }
  const warning = check.finish();
  if (warning && !scanning) options.onNotice?.({ level: "warning", message: warning });
  yield* held;
}

function countColumns(fields: readonly Field[]): number {
  return fields.reduce((count, { type }) => count + Math.max(countColumns(childFields(type)), 1), 0);
}

function toWork({ schema, message, options: { fields, rows } }: Decoder, stage: Stage): Work {
  return { descriptorSet: schema.toDescriptorSet(), message: message.typeName, fields, rows, stage };
}

/** Says which framing `auto` took, once for each that it takes. */
function framingNotifier({ framing: named = "auto", onNotice }: ReadOptions): (opened: Opened) => void {
  const told = new Set<Framing>();
  return ({ file, framing, compression }) => {
    if (named !== "auto" || told.has(framing)) return;
    told.add(framing);
    onNotice?.({ level: "info", message: `${file}: --framing ${framing}${compression ? `, ${compression}` : ""}` });
  };
}
