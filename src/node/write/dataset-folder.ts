import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { attempt } from "../files.ts";
import { DATASET_STATE } from "../list-inputs.ts";
import {
  columnsDigest,
  damaged,
  differs,
  type Fingerprint,
  jobText,
  type Refusal,
  readEarlier,
} from "../read/fingerprint.ts";
import type { Findings, Job } from "../read/job.ts";
import type { Shard } from "../read/shard.ts";
import type { Position } from "../read/tasks.ts";
import { markTemporary, removeTemporary, uniqueName } from "../temporary.ts";
import { fileSink, type Sink } from "./sink.ts";
import type { Totals } from "./table.ts";

/** A finished part: a line of its shard's log. */
export interface Part {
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
  /** What an earlier run or another shard found in its first pass. */
  readonly findings: Findings | undefined;
  readonly parts: Part[] = [];
  readonly #folder: string;
  readonly #state: string;
  readonly #run: string;
  readonly #job: Fingerprint;
  readonly #shard: Shard;
  readonly #extension: string;
  #created: string | undefined;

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
    this.findings = earlier?.findings;
  }

  get isFinished(): boolean {
    return this.parts.at(-1)?.next === null;
  }

  /** Takes over from earlier runs of this shard: keeps their parts up to the first that is missing or cut short. */
  open(): void {
    this.#attempt(() => {
      markTemporary(this.#run);
      this.#created = mkdirSync(this.#state, { recursive: true });
      for (const name of readdirSync(this.#state)) {
        if (name.startsWith(`${this.#shard.index}.run-`))
          rmSync(join(this.#state, name), { recursive: true, force: true });
      }
      mkdirSync(this.#run, { recursive: true });
      for (const part of this.#readLog(this.#shard.index)) {
        if (statSync(this.partPath(this.parts.length), { throwIfNoEntry: false })?.size !== part.totals.outputBytes)
          break;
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
    if (earlier && earlier.columns !== columnsDigest(fields)) throw differs(["columns"], this.#refusal);
  }

  /** Marks the folder as this job's, unless another job has got there first. Call it before a part takes its name. */
  claim({ findings, fields }: Job): void {
    const [draft, path] = [join(this.#run, "job"), join(this.#state, "job")];
    this.#attempt(() => {
      if (existsSync(path)) return;
      writeFileSync(draft, jobText(this.#job, { columns: columnsDigest(fields), findings }));
      try {
        // Unlike renaming, linking fails if the name is taken. Not every file system has links, though.
        linkSync(draft, path);
      } catch {
        if (!existsSync(path)) renameSync(draft, path);
      }
    });
    this.checkColumns(fields);
  }

  addPart(part: Part): void {
    this.parts.push(part);
    this.#attempt(() => this.#replaceLog());
  }

  /** Leaves the marker that Spark and Hadoop jobs wait for, once every shard has finished. */
  markIfComplete(): void {
    this.#attempt(() => {
      for (let index = 0; index < this.#shard.count; index++) if (this.#readLog(index).at(-1)?.next !== null) return;
      appendFileSync(join(this.#folder, "_SUCCESS"), "");
    });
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

  #readLog(shard: number): Part[] {
    const path = this.#logPath(shard);
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    try {
      return lines.slice(0, -1).map((line) => JSON.parse(line));
    } catch {
      throw damaged(this.#refusal);
    }
  }

  #replaceLog(): void {
    const draft = join(this.#run, "log");
    writeFileSync(draft, this.parts.map((part) => `${JSON.stringify(part)}\n`).join(""));
    renameSync(draft, this.#logPath(this.#shard.index));
  }

  get #refusal(): Refusal {
    return { file: this.#folder, advice: "Delete the folder, or name another." };
  }

  #readJob(): { columns: string; findings: Findings } | undefined {
    return readEarlier(join(this.#state, "job"), this.#job, this.#refusal);
  }

  #attempt<Result>(operation: () => Result): Result {
    return attempt("write", this.#folder, operation);
  }
}
