// What a run leaves for later ones, of this release or another. docs/bookkeeping.md states the format.
import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { toBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { childFields, type Field } from "../../columns/types.ts";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import type { Schema } from "../../schema/schema.ts";
import { WELL_KNOWN_FILES } from "../../schema/well-known.ts";
import { fileError } from "../files.ts";
import type { Session } from "./session.ts";

/** Raise it with any change that an older release would misread, and keep reading the older formats. */
const FORMAT = 1;

/**
 * All that decides a job's rows, each part under the name that a user knows it by. An option at its default is left
 * out, so that adding an option changes no earlier job.
 */
export type Fingerprint = Readonly<Record<string, unknown>>;

/** The file or folder that the user named, and what to do if it is of no use. */
export interface Refusal {
  readonly file: string;
  readonly advice: string;
}

export function fingerprint({ inputs, options }: Session, selected: Decoder | undefined): Fingerprint {
  const files = inputs.map(({ name, path, size, modified }) =>
    // Nothing tells whether a pipe brings what it brought before.
    path === null || size === null ? randomUUID() : [options.withSource ? name : resolve(name), size, modified],
  );
  return {
    "input files": digest(JSON.stringify(files)),
    schema: selected && schemaDigest(selected.schema),
    "--message": selected?.message.typeName,
    "--field": options.fields?.length ? options.fields : undefined,
    "--rows": options.rows,
    "--framing": unless("auto", options.framing),
    "--confluent": unless(false, options.confluent),
    "--on-error": unless("fail", options.onError),
    "--trust-lengths": unless(false, options.trustLengths),
    "--with-source": unless(false, options.withSource),
    "--prune": unless(false, options.prune),
  };
}

export function unless<Value>(standard: Value, value: Value | undefined): Value | undefined {
  return value === standard ? undefined : value;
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
export function readEarlier<Content>(path: string, expected: Fingerprint, refusal: Refusal): Content | undefined {
  let content: (Content & { format?: unknown; job?: Fingerprint }) | null;
  try {
    content = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error instanceof SyntaxError ? damaged(refusal) : fileError(error, "read", path);
  }
  if (typeof content?.format === "number" && content.format > FORMAT) {
    const reason = `It was written by a newer wirecol, in format ${content.format}. Upgrade to go on with it.`;
    throw new WirecolError("argument", reason, { file: refusal.file });
  }
  if (content?.format !== FORMAT || !content.job) throw damaged(refusal);
  const { job } = content;
  const keys = Object.keys({ ...expected, ...job });
  const changed = keys.filter((key) => JSON.stringify(job[key]) !== JSON.stringify(expected[key]));
  if (changed.length > 0) throw differs(changed, refusal);
  return content;
}

export function differs(keys: readonly string[], { file, advice }: Refusal): WirecolError {
  return new WirecolError("argument", `It was written by a run that differs in: ${keys.join(", ")}. ${advice}`, {
    file,
  });
}

export function damaged({ file, advice }: Refusal): WirecolError {
  return new WirecolError("argument", `It was not written by wirecol, or is damaged. ${advice}`, { file });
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
