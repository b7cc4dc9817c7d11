import {
  appendFileSync,
  closeSync,
  existsSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import type { Table } from "../../pipeline/settle.ts";
import type { Position, Shard } from "../../pipeline/shard.ts";
import { attempt } from "../files.ts";
import { DATASET_STATE } from "../list-inputs.ts";
import { markTemporary, removeTemporary, uniqueName } from "../temporary.ts";
import {
  columnsDigest,
  damaged,
  differs,
  type EarlierRun,
  type Fingerprint,
  jobText,
  readEarlier,
  type StoredAt,
} from "./bookkeeping.ts";
import { fileSink, type Sink } from "./sink.ts";
import type { Totals } from "./summary.ts";
import { renameDurably, syncFolder } from "./sync.ts";

/** Every format has a byte that is not zero this near to either end of a file. */
const EDGE_BYTES = 8;

/** A finished part: a line of its shard's log. */
export interface DatasetPart {
  readonly totals: Totals;
  /** Where the next part starts; `null` after the last. */
  readonly next: Position | null;
}

/**
 * One shard's hold on a dataset, whose files docs/bookkeeping.md describes.
 *
 * Every change goes through the run's own folder, and a run begins by removing those of earlier runs. So what a killed run
 * left is cleared, and a run that is still alive fails at its next step and cannot add rows twice.
 */
export class DatasetFolder {
  /** The run or shard that began the dataset, if another did. */
  readonly earlier: EarlierRun | undefined;
  readonly parts: DatasetPart[] = [];
  readonly #folder: string;
  readonly #state: string;
  readonly #run: string;
  readonly #job: Fingerprint;
  readonly #shard: Shard;
  readonly #extension: string;
  #created: string | undefined;
  #opened = false;

  constructor(folder: string, job: Fingerprint, shard: Shard, extension: string) {
    [this.#folder, this.#job, this.#shard, this.#extension] = [folder, job, shard, extension];
    this.#state = join(folder, DATASET_STATE);
    this.#run = join(this.#state, `${shard.index}.run-${uniqueName()}`);
    // Listed first: another shard writes the job before its first part.
    const names = this.#attempt(() => (existsSync(folder) ? readdirSync(folder) : []));
    const earlier = this.#readJob();
    if (!earlier && names.some((name) => !name.startsWith(".") && name !== DATASET_STATE)) {
      throw new WirecolError("argument", "The folder holds other files. Name a new or empty one.", { file: folder });
    }
    this.earlier = earlier;
  }

  get isFinished(): boolean {
    return this.parts.at(-1)?.next === null;
  }

  /** Takes over from earlier runs of this shard: keeps their parts up to the first that is missing, cut short or zeroed. */
  open(): void {
    this.#attempt(() => {
      markTemporary(this.#run);
      this.#created = mkdirSync(this.#state, { recursive: true });
      for (const name of readdirSync(this.#state)) {
        if (name.startsWith(`${this.#shard.index}.run-`))
          rmSync(join(this.#state, name), { recursive: true, force: true });
      }
      mkdirSync(this.#run, { recursive: true });
      this.#opened = true;
      for (const part of this.#readLog(this.#shard.index)) {
        if (!isIntact(this.partPath(this.parts.length), part.totals.outputBytes)) break;
        this.parts.push(part);
      }
      if (this.isFinished) return;
      rmSync(join(this.#folder, "_SUCCESS"), { force: true });
      if (existsSync(this.#logPath(this.#shard.index))) this.#replaceLog();
      const firstStale = this.#partName(this.parts.length);
      for (const name of readdirSync(this.#folder)) {
        if (name.startsWith(this.#prefix) && name >= firstStale) rmSync(join(this.#folder, name));
      }
    });
  }

  partPath(index: number): string {
    return join(this.#folder, this.#partName(index));
  }

  rejectsPath(index: number): string {
    return join(this.#state, `${this.#partName(index)}.rejects`);
  }

  sink(path: string): Sink {
    return fileSink({ name: path, path, stats: undefined }, this.#run);
  }

  /** Refuses to add to parts that have other columns. */
  checkColumns(fields: readonly Field[]): void {
    const earlier = this.#readJob();
    if (earlier && earlier.columns !== columnsDigest(fields)) throw differs(["columns"], this.#storedAt);
  }

  /** Marks the folder as this job's, unless another job has got there first. Call it before a part takes its name. */
  claim({ firstPass: findings, fields }: Table): void {
    const [draft, path] = [join(this.#run, "job"), join(this.#state, "job")];
    this.#attempt(() => {
      if (existsSync(path)) return;
      writeFileSync(draft, jobText(this.#job, { columns: columnsDigest(fields), findings }), { flush: true });
      try {
        // Unlike renaming, linking fails if the name is taken. Not every file system has links, though.
        linkSync(draft, path);
      } catch {
        if (!existsSync(path)) renameSync(draft, path);
      }
      syncFolder(this.#state);
    });
    this.checkColumns(fields);
  }

  addPart(part: DatasetPart): void {
    this.parts.push(part);
    this.#attempt(() => this.#replaceLog());
  }

  /** `undefined` until all other shards have finished. */
  partsOfOtherShards(): DatasetPart[] | undefined {
    const parts: DatasetPart[] = [];
    for (let index = 0; index < this.#shard.count; index++) {
      if (index === this.#shard.index) continue;
      const log = this.#attempt(() => this.#readLog(index));
      if (log.at(-1)?.next !== null) return undefined;
      parts.push(...log);
    }
    return parts;
  }

  /** Leaves the marker that Spark and Hadoop jobs wait for, once every shard has finished. */
  markIfComplete(): void {
    if (this.isFinished && this.partsOfOtherShards())
      this.#attempt(() => appendFileSync(join(this.#folder, "_SUCCESS"), ""));
  }

  /** A newer run of this shard removes this one's folder, which shows here as a file that is missing. */
  explain(error: unknown): unknown {
    const isMissing = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code === "ENOENT";
    if (!isMissing || !this.#opened || existsSync(this.#run)) return error;
    const reason = "Another run of the same shard has taken the dataset over, so this one stops.";
    return new WirecolError("limit", reason, { file: this.#folder }, { cause: error });
  }

  /** A run that wrote no part leaves nothing. */
  close(): void {
    removeTemporary(this.#run);
    if (this.#created === undefined) return;
    try {
      for (let path = resolve(this.#state); path.startsWith(resolve(this.#created)); path = resolve(path, ".."))
        rmdirSync(path);
    } catch {
      // It is not empty.
    }
  }

  get #prefix(): string {
    return `part-${String(this.#shard.index).padStart(5, "0")}-`;
  }

  /** Names sort in the order of the rows. */
  #partName(index: number): string {
    return `${this.#prefix}${String(index).padStart(6, "0")}.${this.#extension}`;
  }

  #logPath(shard: number): string {
    return join(this.#state, `${shard}.log`);
  }

  #readLog(shard: number): DatasetPart[] {
    const path = this.#logPath(shard);
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    try {
      return lines.slice(0, -1).map((line) => JSON.parse(line));
    } catch {
      throw damaged(this.#storedAt);
    }
  }

  #replaceLog(): void {
    const draft = join(this.#run, "log");
    writeFileSync(draft, this.parts.map((part) => `${JSON.stringify(part)}\n`).join(""), { flush: true });
    renameDurably(draft, this.#logPath(this.#shard.index));
  }

  get #storedAt(): StoredAt {
    return { file: this.#folder, remedy: "Delete the folder, or name another." };
  }

  #readJob(): EarlierRun | undefined {
    return readEarlier(join(this.#state, "job"), this.#job, this.#storedAt);
  }

  #attempt<Result>(operation: () => Result): Result {
    return attempt("write", this.#folder, operation);
  }
}

/** After a crash, a file that was not synced can have its size and hold only zeros. */
function isIntact(path: string, size: number): boolean {
  if (statSync(path, { throwIfNoEntry: false })?.size !== size) return false;
  const fd = openSync(path, "r");
  try {
    const edge = Buffer.alloc(Math.min(EDGE_BYTES, size));
    return (
      size === 0 ||
      [0, size - edge.length].every((at) => readSync(fd, edge, 0, edge.length, at) > 0 && edge.some(Boolean))
    );
  } finally {
    closeSync(fd);
  }
}
