import { statSync } from "node:fs";
import { basename, extname, sep } from "node:path";
import { WirecolError } from "../../errors.ts";
import { isTextFormat } from "../../formats/choices.ts";
import type { FormatName } from "../../formats/format.ts";
import type { JobOptions } from "../../pipeline/options.ts";
import { attempt } from "../files.ts";
import { type InputFile, identityOf, refuseAddress } from "../list-inputs.ts";
import { type Destination, destinationIdentity, findDestination, isStream } from "./sink.ts";

/** Where a conversion writes, and in what format. */
export interface Target {
  readonly format: FormatName;
  /** The folder of a dataset, or else one file or stream. */
  readonly output: string | Destination;
  readonly rejects: Destination | undefined;
  /** Whether the one file of text is gzipped. */
  readonly gzip?: boolean;
}

const BY_EXTENSION: Readonly<Record<string, FormatName>> = {
  ".parquet": "parquet",
  ".pq": "parquet",
  ".arrow": "arrow",
  ".feather": "arrow",
  ".ipc": "arrow",
  ".arrows": "arrows",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".json": "jsonl",
  ".csv": "csv",
};

const COMPRESSED = /^\.(gz|zst|bz2|xz|lz4|sz|snappy|zip)$/;

export function findTarget(options: JobOptions): Target {
  const target = namedTarget(options);
  if (options.codec === undefined || options.explain || target.format === "parquet") return target;
  const advice = [{ purpose: "To write Parquet", options: { to: "parquet" } }];
  throw new WirecolError("argument", `Only Parquet has a codec, and the output is ${target.format}.`, {}, { advice });
}

function namedTarget({ output: name, to, rejects: rejectsName, explain }: JobOptions): Target {
  const rejects = rejectsName === undefined ? undefined : findDestination(rejectsName);
  const rejectsExtension = extname(rejectsName ?? "").toLowerCase();
  if (rejects && !isStream(rejects) && rejectsExtension !== ".gz" && COMPRESSED.test(rejectsExtension)) {
    const reason = "A file of rejects is compressed only with gzip. End its name in .jsonl or .jsonl.gz.";
    throw new WirecolError("argument", reason, { file: rejectsName });
  }
  if (name !== undefined) refuseAddress(name, "write");
  const extension = extname(name ?? "").toLowerCase();
  const named = BY_EXTENSION[extension] as FormatName | undefined;
  if (name !== undefined && !explain && isFolder(name))
    return { format: to ?? named ?? "parquet", output: name, rejects };
  const output = findDestination(explain ? undefined : name);
  const isGz = extension === ".gz";
  const inner = isGz ? BY_EXTENSION[extname(basename(name ?? "").slice(0, -extension.length)).toLowerCase()] : named;
  const format = to ?? inner ?? (isStream(output) ? "jsonl" : undefined);
  if (isGz && format && isTextFormat(format)) return { format, output, rejects, gzip: true };
  // Parquet compresses its own pages, and some people say so in its name.
  if (COMPRESSED.test(extension) && to !== "parquet" && !isStream(output)) {
    const reason =
      "Only .jsonl.gz and .csv.gz are compressed as a whole. For others, write to standard output, and pipe that to a compressor.";
    throw new WirecolError("argument", reason, { file: name });
  }
  if (!format) {
    const reason = "Its name does not tell the format. End it in .parquet, .arrow, .arrows, .jsonl or .csv.";
    throw new WirecolError(
      "argument",
      reason,
      { file: name },
      { advice: [{ purpose: "Or name the format", options: { to: null } }] },
    );
  }
  // An Arrow file is read from its end, which a pipe's reader cannot reach.
  const streams = format === "arrow" && (named === "arrows" || (isStream(output) && named !== "arrow"));
  return { format: streams ? "arrows" : format, output, rejects };
}

/** Refuses to write over anything that the job reads, under whatever name, or twice to one place. */
export function checkTarget(
  { output, rejects }: Target,
  inputs: readonly InputFile[],
  otherFiles: readonly string[],
): void {
  const taken = new Map(inputs.map(({ identity, name }) => [identity, `an input (${name})`]));
  for (const path of otherFiles) {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    taken.set(stats ? identityOf(stats) : findDestination(path).path, `read by this job (${path})`);
  }
  for (const destination of [output, rejects]) {
    // A terminal, a socket or /dev/null can serve as several things at once.
    if (typeof destination !== "object" || destination.stats?.isCharacterDevice()) continue;
    const identity = destinationIdentity(destination);
    const use = taken.get(identity);
    if (use && !(destination.stats?.isSocket() && use !== "the output")) {
      throw new WirecolError("argument", `It is also ${use}. Write to another file.`, { file: destination.name });
    }
    taken.set(identity, "the output");
  }
}

function isFolder(name: string): boolean {
  if (name.endsWith("/") || name.endsWith(sep)) return true;
  return attempt("write", name, () => statSync(name, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}
