import { mergeOccurrence, type Occurrence } from "../../columns/prune.ts";
import type { Field } from "../../columns/types.ts";
import { compile } from "../../decoder/compile.ts";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import { Schema } from "../../schema/schema.ts";
import { EXAMPLE, exampleSchema, SEQUENCE_EXAMPLE } from "../../tensor/example-schema.ts";
import { loadSchema } from "../load-schema.ts";
import { onlyMessage } from "../only-message.ts";
import type { ReadOptions } from "../options.ts";
import type { FeatureSelection } from "./features.ts";
import { runPass } from "./pass.ts";
import type { Session } from "./session.ts";
import { parseShard, type Share, sharesOf } from "./shard.ts";
import { PipeReader, spool } from "./source.ts";
import { stageFields } from "./stage.ts";

/** What first passes found out about the whole input. It is kept as JSON. */
export interface Findings {
  readonly features?: FeatureSelection;
  readonly occurrence?: Occurrence;
}

/** A session whose columns are settled. */
export interface Job {
  readonly session: Session;
  readonly decoder: Decoder;
  readonly findings: Findings;
  readonly fields: readonly Field[];
  /** This process's part of the input. */
  readonly shares: readonly Share[];
}

/** Compiles what the options select; `undefined` when there is no schema and the columns are tf.Example features. */
export function compileSelection(
  { schema, importPaths, message, fields, rows }: ReadOptions,
  onRead?: (path: string) => void,
): Decoder | undefined {
  const paths = schema instanceof Schema ? [] : [schema ?? []].flat();
  const loaded =
    schema instanceof Schema ? schema : paths.length > 0 ? loadSchema(paths, { importPaths, onRead }) : undefined;
  const type = message ?? (loaded && onlyMessage(loaded));
  if (type !== undefined && (loaded || typeof type !== "string")) {
    return compile({ schema: loaded, message: type, fields: fields?.length ? fields : undefined, rows });
  }
  const isExample = [EXAMPLE, SEQUENCE_EXAMPLE].some((name) => message === name || `tensorflow.${message}` === name);
  if (rows === undefined && (message === undefined || isExample)) return undefined;
  throw new WirecolError("argument", `${rows === undefined ? "-m" : "--rows"} needs a schema: name one with -s.`);
}

/** Settles the columns, with first passes over all the input unless their findings are `known`. */
export async function settleJob(given: Session, selected: Decoder | undefined, known?: Findings): Promise<Job> {
  const { options } = given;
  const shard = parseShard(options.shard);
  const scans = !selected || options.prune;
  const session = scans || shard.count > 1 ? await spoolPipes(given) : given;
  const file = options.firstPass ? (await import("./first-pass-file.ts")).firstPassFile(given, selected) : undefined;
  let { features, occurrence } = file?.read() ?? known ?? {};

  if (!selected) features ??= await (await import("./features.ts")).discoverFeatures(session);
  const decoder = selected ?? compile({ schema: exampleSchema(), ...(features as FeatureSelection) });
  if (options.prune) occurrence ??= await findOccurring(session, decoder);
  const findings = { features, occurrence };
  await file?.write(findings);
  const fields = stageFields(decoder, options, occurrence);
  return { session, decoder, findings, fields, shares: sharesOf(session.inputs, shard) };
}

async function findOccurring(session: Session, decoder: Decoder): Promise<Occurrence> {
  const shares = sharesOf(session.inputs, parseShard());
  let occurrence: Occurrence = [];
  for await (const [, result] of runPass(session, { decoder, goal: { kind: "occurrence" }, shares })) {
    occurrence = mergeOccurrence(occurrence, result.occurrence ?? []);
  }
  return occurrence;
}

async function spoolPipes(session: Session): Promise<Session> {
  const { signal } = session;
  const inputs = [];
  for (const input of session.inputs) {
    inputs.push(input.size === null ? await spool(input, new PipeReader(input, signal), signal) : input);
  }
  return { ...session, inputs };
}
