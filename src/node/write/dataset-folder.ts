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
import { WirecolError } from "../../errors.ts";
import { attempt } from "../files.ts";
import { DATASET_STATE } from "../inputs.ts";
import { type Fingerprint, readEarlier } from "../read/fingerprint.ts";
import type { Findings } from "../read/job.ts";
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
 * One shard's hold on a dataset. Beside the parts lies a folder that readers ignore:
 *
 *     _wirecol/job              the fingerprint and the findings, written with the first part
 *     _wirecol/<shard>.log      a line for each finished part, added after the part has its name
 *     _wirecol/<part>.rejects   what that part skipped
 *     _wirecol/<shard>.run-*    the temporary files of a run
 *
 * Every change goes through the run's folder, and a run begins by removing those of earlier runs. So what a killed run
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

  /** Marks the folder as this job's, unless another job has got there first. Call it before a part takes its name. */
  claim(findings: Findings): void {
    if (this.#readJob()) return;
    const draft = join(this.#run, "job");
    this.#attempt(() => {
      writeFileSync(draft, `${JSON.stringify({ job: this.#job, findings })}\n`);
      try {
        // Unlike renaming, linking fails if the name is taken. Not every file system has links, though.
        linkSync(draft, join(this.#state, "job"));
      } catch {
        if (!this.#readJob()) renameSync(draft, join(this.#state, "job"));
      }
    });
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
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  #replaceLog(): void {
    const draft = join(this.#run, "log");
    writeFileSync(draft, this.parts.map((part) => `${JSON.stringify(part)}\n`).join(""));
    renameSync(draft, this.#logPath(this.#shard.index));
  }

  #readJob(): { findings: Findings } | undefined {
    const refusal = { file: this.#folder, advice: "Delete the folder, or name another." };
    return readEarlier(join(this.#state, "job"), this.#job, refusal);
  }

  #attempt<Result>(operation: () => Result): Result {
    return attempt("write", this.#folder, operation);
  }
}
