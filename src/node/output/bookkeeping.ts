// What a run leaves for later ones, of this release or another. docs/bookkeeping.md states the format.
import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { toBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import type { Advice } from "../../advice.ts";
import { childFields, type Field } from "../../columns/types.ts";
import { hasMatchInRows } from "../../decoder/run.ts";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import type { FormatName } from "../../formats/format.ts";
import { longName, OPTION_NAMES, OPTIONS, type OptionName } from "../../pipeline/option-table.ts";
import type { JobOptions } from "../../pipeline/options.ts";
import { conditionsOf } from "../../pipeline/rules.ts";
import { parseSchemaIds } from "../../pipeline/schema-ids.ts";
import type { FirstPass } from "../../pipeline/settle.ts";
import { shardOf } from "../../pipeline/shard.ts";
import type { Schema } from "../../schema/schema.ts";
import { WELL_KNOWN_FILES } from "../../schema/well-known.ts";
import type { FileJob } from "../file-job.ts";
import { fileError } from "../files.ts";

/** Raise it with any change that an older release would misread, and keep reading the older formats. */
const FORMAT = 1;

/** The key of a job whose zeros, wire types and schema ids are checked. Release 0.1.0 checked none and lacks it. */
const CHECKS = "input checks";

/** The key of a job whose findings or parts depend on a match in `rows`. Earlier releases took only its last element. */
const MATCHES = "matches in rows";

/** All that decides a job's rows. An option at its default is left out, so that adding an option changes no earlier job. */
export type Fingerprint = Readonly<Record<string, unknown>>;

/** What an earlier run of the same job left. */
export interface EarlierRun {
  readonly firstPass: FirstPass;
  /** For a dataset, the digest of its columns. */
  readonly columns?: string;
  readonly isLenient: boolean;
}

/** The file or folder that the user named, and what to do if it is of no use. */
export interface StoredAt {
  readonly file: string;
  readonly remedy: string;
}

const keyOf = (name: OptionName): string => `--${longName(name)}`;

/** With a `format`, it is a dataset's, and has the options of the output too. */
export function fingerprint(
  { files, options }: Pick<FileJob, "files" | "options">,
  selected: Decoder | undefined,
  format?: FormatName,
): Fingerprint {
  const listed = files.map(({ name, size, modified }) =>
    // Nothing tells whether a pipe brings what it brought before.
    size === null ? randomUUID() : [options.withSource ? name : resolve(name), size, modified],
  );
  const values: JobOptions = {
    ...options,
    to: format,
    where: conditionsOf(options),
    exclude: [options.exclude ?? []].flat(),
    // A dataset cannot start over, so there `auto` is nanoseconds.
    timestamps: options.timestamps === "auto" ? "ns" : options.timestamps,
    schemaId: options.lenient ? undefined : parseSchemaIds(options.schemaId),
  };
  const matters = { rows: true, "skipped rows": options.onError === "skip", output: !!format, nothing: false };
  const isSet = (name: OptionName, value: unknown = values[name]): boolean =>
    Array.isArray(value) ? value.length > 0 : !!value && value !== OPTIONS[name].omitted;
  const named = OPTION_NAMES.filter((name) => matters[OPTIONS[name].decides] && isSet(name));
  return {
    "input files": digest(JSON.stringify(listed)),
    schema: selected && schemaDigest(selected.schema),
    [keyOf("message")]: selected?.message.typeName,
    ...Object.fromEntries(named.map((name) => [keyOf(name), values[name]])),
    "number of shards": format && shardOf(options).count,
    [CHECKS]: true,
    [MATCHES]: selected && (format || options.prune) && hasMatchInRows(selected) ? "every" : undefined,
  };
}

/** The options under which a dataset's later parts agree with its first. */
export function optionsBegunWith(earlier: EarlierRun | undefined, options: JobOptions): JobOptions {
  return earlier?.isLenient ? { ...options, lenient: true, schemaId: "any" } : options;
}

/** A job of release 0.1.0 as it would be written now, taking from `expected` what that release did not record. */
function upgrade(job: Fingerprint, expected: Fingerprint): Fingerprint {
  const unrecorded = [CHECKS, keyOf("allowUnknown"), keyOf("discoverRecords")];
  if (job[keyOf("onError")] !== "skip") unrecorded.push(keyOf("trustLengths"));
  if (expected[keyOf("schemaId")] === "any") unrecorded.push(keyOf("schemaId"));
  return { ...job, ...Object.fromEntries(unrecorded.map((key) => [key, expected[key]])) };
}

/** Two releases could make different columns of one job, and their parts must not be mixed. */
export function columnsDigest(fields: readonly Field[]): string {
  const outline = ({ name, type, nullable }: Field): unknown[] => [
    name,
    type.kind,
    nullable,
    childFields(type).map(outline),
  ];
  return digest(JSON.stringify(fields.map(outline)));
}

/** The text of a file for {@link readEarlier}. */
export function jobText(job: Fingerprint, content: object): string {
  return `${JSON.stringify({ format: FORMAT, job, ...content })}\n`;
}

/** Reads a JSON file that an earlier run left, if there is one, and refuses it unless that run was of the same job. */
export function readEarlier(path: string, expected: Fingerprint, storedAt: StoredAt): EarlierRun | undefined {
  let content: { format?: unknown; job?: Fingerprint; columns?: string; findings: FirstPass } | null;
  try {
    content = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error instanceof SyntaxError ? damaged(storedAt) : fileError(error, "read", path);
  }
  if (typeof content?.format === "number" && content.format > FORMAT) {
    const reason = `It was written by a newer wirecol, in format ${content.format}. Upgrade to go on with it.`;
    throw new WirecolError("argument", reason, { file: storedAt.file });
  }
  if (content?.format !== FORMAT || !content.job) throw damaged(storedAt);
  const isLenient = !content.job[CHECKS];
  const job = isLenient ? upgrade(content.job, expected) : content.job;
  const keys = Object.keys({ ...expected, ...job });
  const changed = keys.filter((key) => JSON.stringify(job[key]) !== JSON.stringify(expected[key]));
  const others = changed.filter((key) => key !== MATCHES);
  if (others.length > 0) throw differs(others, storedAt, job);
  if (changed.length > 0) throw matchedOnlyLast(storedAt);
  return { firstPass: content.findings, columns: content.columns, isLenient };
}

/** `earlier` is the job that the keys differ from. */
export function differs(keys: readonly string[], { file, remedy }: StoredAt, earlier: Fingerprint = {}): WirecolError {
  const names = OPTION_NAMES.filter((name) => keys.includes(keyOf(name)));
  const options = names.map((name) => [name, earlier[keyOf(name)] ?? OPTIONS[name].omitted ?? false]);
  const advice: Advice[] = names.length > 0 ? [{ purpose: "That run had", options: Object.fromEntries(options) }] : [];
  const parts = keys.map((key) => key.replace(/^--/, "")).join(", ");
  return new WirecolError(
    "argument",
    `It was written by a run that differs in: ${parts}. ${remedy}`,
    { file },
    { advice },
  );
}

function matchedOnlyLast({ file, remedy }: StoredAt): WirecolError {
  const reason =
    "It was written by an earlier release, in which a [field=value] in the path of the rows took only the last element " +
    "that matches. It now takes every one, so the two would not agree.";
  return new WirecolError("argument", `${reason} ${remedy}`, { file });
}

export function damaged({ file, remedy }: StoredAt): WirecolError {
  return new WirecolError("argument", `It was not written by wirecol, or is damaged. ${remedy}`, { file });
}

/** The well-known files are left out, because they change with a dependency and not with the job. */
function schemaDigest({ registry }: Schema): string {
  const files = Array.from(registry.files, ({ proto }) => proto).filter(({ name }) => !WELL_KNOWN_FILES.has(name));
  const digests = files.map((file) => digest(toBinary(FileDescriptorProtoSchema, file)));
  return digest(digests.sort().join(""));
}

function digest(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
