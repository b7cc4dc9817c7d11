import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import { fileError } from "../files.ts";
import type { Session } from "./session.ts";

/** All that decides a job's rows, each part under the name that a user knows it by. */
export type Fingerprint = Readonly<Record<string, unknown>>;

export function fingerprint({ inputs, options }: Session, selected: Decoder | undefined): Fingerprint {
  const { withSource = false } = options;
  const files = inputs.map(({ name, path, size, modified }) =>
    // Nothing tells whether a pipe brings what it brought before.
    path === null || size === null ? randomUUID() : [withSource ? name : resolve(path), size, modified],
  );
  return {
    "wirecol version": createRequire(import.meta.url)("wirecol/package.json").version,
    "input files": digest(JSON.stringify(files)),
    schema: selected ? digest(selected.schema.toDescriptorSet()) : null,
    "--message": selected?.message.typeName ?? null,
    "--field": options.fields ?? [],
    "--rows": options.rows ?? null,
    "--framing": options.framing ?? "auto",
    "--confluent": options.confluent ?? false,
    "--on-error": options.onError ?? "fail",
    "--trust-lengths": options.trustLengths ?? false,
    "--with-source": withSource,
    "--prune": options.prune ?? false,
  };
}

/** Reads a JSON file that an earlier run left, if there is one, and refuses it unless that run was of the same job. */
export function readEarlier<Content>(
  path: string,
  expected: Fingerprint,
  refusal: { readonly file: string; readonly advice: string },
): Content | undefined {
  const refuse = (reason: string): WirecolError =>
    new WirecolError("argument", `${reason} ${refusal.advice}`, { file: refusal.file });
  let content: (Content & { job?: Fingerprint }) | null;
  try {
    content = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    if (!(error instanceof SyntaxError)) throw fileError(error, "read", path);
    content = null;
  }
  const job = content?.job;
  if (!content || !job) throw refuse("It was not written by wirecol, or is damaged.");
  const changed = Object.keys(expected).filter((key) => JSON.stringify(job[key]) !== JSON.stringify(expected[key]));
  if (changed.length > 0) throw refuse(`It was written by a run that differs in: ${changed.join(", ")}.`);
  return content;
}

function digest(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
