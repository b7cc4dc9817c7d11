/** From the options that name a schema, a type and fields to the type and its decoder. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Advice } from "../advice.ts";
import { MIN_SPARSE_MEMBERS } from "../columns/sparse.ts";
import { namedContainer } from "../containers/containers.ts";
import type { RecordType } from "../containers/types.ts";
import type { Decoder } from "../decoder/types.ts";
import { isDataError, WirecolError } from "../errors.ts";
import { carriedLayout } from "../pipeline/first-input.ts";
import type { Job } from "../pipeline/job.ts";
import { notice } from "../pipeline/notice.ts";
import { findStoredType } from "../pipeline/stored-type.ts";
import { Schema } from "../schema/schema.ts";
import { exampleTypeNamed, withExampleType } from "../tensor/example-schema.ts";
import { openSchema } from "./schema-loader.ts";

const LISTED_TYPES = 10;

export type { RecordType };

/** The type that the job's options name, or else its input; `undefined` when there is no schema. `onRead` is told of each schema file. */
export async function loadType(job: Job, onRead?: (path: string) => void): Promise<RecordType | undefined> {
  const { schema: given, importPaths, onNotice } = job.options;
  if (given instanceof Schema) return typeIn(given, job);
  const paths = [given ?? []].flat();
  const schema = paths.length > 0 ? await openSchema(paths, { importPaths, onRead }) : undefined;
  const type = await typeIn(schema, job);
  for (const text of schema?.notices ?? []) onNotice?.(notice("info", text));
  return type;
}

async function typeIn(schema: Schema | undefined, job: Job): Promise<RecordType | undefined> {
  const { message } = job.options;
  if (typeof message === "object") {
    const owner = schema ?? Schema.fromDescriptors(message);
    return { schema: owner, message: owner.message(message.typeName) };
  }
  if (!schema) {
    const stored = await findStoredType(job, message);
    if (stored) return stored.type?.();
    if (message === undefined || exampleTypeNamed(message)) return undefined;
    throw needsSchema(`The type "${message}"`);
  }
  if (message !== undefined) return namedType(schema, message);
  const hasChoice = schema.messages().length + schema.unusableMessages().length > 1;
  // A stream is read for this only on request, as in `typesThatFit`.
  const mayLook = job.options.framing === "mcap" || job.inputs.every(({ size }) => size !== null);
  const stored = hasChoice && mayLook && (await findStoredType(job, undefined));
  if (stored) return namedType(schema, `.${stored.typeName}`);
  return { schema, message: onlyMessage(schema, hasChoice ? await typesThatFit(job, schema) : []) };
}

/** A type of the schema, or else tf.Example's, which is built in and is added to the schema. */
export function namedType(own: Schema, name: string): RecordType {
  const schema = withExampleType(own, name);
  return { schema, message: schema.message(name) };
}

/** Compiles what the options select; `undefined` when the columns are tf.Example features. */
export async function compileSelection(job: Job, onRead?: (path: string) => void): Promise<Decoder | undefined> {
  const { rows, where, scalars } = job.options;
  const fields = job.options.fields?.length ? job.options.fields : undefined;
  const type = await loadType(job, onRead);
  // With a type that the input itself names, there are no features for it to apply to.
  const isTypeGiven = job.options.schema !== undefined || typeof job.options.message === "object";
  if (type && scalars && isTypeGiven) {
    if (exampleTypeNamed(`.${type.message.typeName}`) && !fields && rows === undefined) return undefined;
    throw scalarsRefused(type);
  }
  // When pruning, this decoder makes only the first pass.
  const sparseFrom = job.options.sparseColumns || job.options.prune ? MIN_SPARSE_MEMBERS : undefined;
  if (!type) {
    if (rows === undefined) return undefined;
    throw needsSchema(`The path "${rows}"`);
  }
  const selection = { ...type, fields, rows, where };
  // A stream may be slow to start, and mistakes in the options should not wait for it. Settling looks at it later.
  const variant = { sparseFrom, carried: isLikelyPlainStream(job) ? undefined : await carriedLayout(job) };
  // Loaded here, since the commands that only look at a file need no engine.
  const { describeDecoder } = await import("../pipeline/decoding-pass.ts");
  job.host.precompile?.(() => describeDecoder(selection, variant));
  return (await import("../decoder/compile.ts")).compileVariant(selection, variant);
}

function isLikelyPlainStream({ inputs, options }: Job): boolean {
  const mayNameCarried = [options.fields ?? [], options.where ?? []].flat().some((text) => text.includes("@"));
  return inputs[0]?.size === null && !namedContainer(options) && !mayNameCarried;
}

/** The type of the records when none was named, which only a schema with one type settles. */
export function onlyMessage(schema: Schema, fitting: readonly Advice[] = []): DescMessage {
  const usable = schema.messages().map(({ typeName }) => typeName);
  const names = [...usable, ...schema.unusableMessages()];
  if (names.length === 1) return schema.message(names[0]);
  const listed = names
    .slice(0, LISTED_TYPES)
    .map((name, index) => (index < usable.length ? name : `${name} (unusable)`));
  const more = names.length > LISTED_TYPES ? ` and ${names.length - LISTED_TYPES} more` : "";
  const has = `The schema has: ${listed.join(", ") || "none"}${more}.`;
  const reason = ["The type of the records is not named.", has, ...schema.notices].join(" ");
  const advice = fitting.length > 0 ? fitting : [{ purpose: "Name one", options: { message: null } }];
  throw new WirecolError("argument", reason, {}, { advice });
}

function scalarsRefused({ message: { typeName } }: RecordType): WirecolError {
  const why = exampleTypeNamed(`.${typeName}`)
    ? "beside a schema the fields and rows are paths, not features"
    : `the types of ${typeName} come from its schema`;
  const reason = `Scalars are for tf.Example features, but ${why}. For a list's one value, write only(path).`;
  return new WirecolError(
    "argument",
    reason,
    {},
    { advice: [{ purpose: "To go by the schema", options: { scalars: false } }] },
  );
}

function needsSchema(subject: string): WirecolError {
  const advice = [{ purpose: "Name one", options: { schema: null } }];
  return new WirecolError("argument", `${subject} needs a schema.`, {}, { advice });
}

/** A stream is not read for this: it may be a terminal, at which the user is waiting for the error. */
async function typesThatFit(job: Job, schema: Schema): Promise<Advice[]> {
  if (job.inputs.some(({ size }) => size === null)) return [];
  const { sampleRecords } = await import("../pipeline/survey.ts");
  const { likelyTypes } = await import("../detect/likely-types.ts");
  const { source } = await sampleRecords(job, null).catch((error: unknown) => {
    if (isDataError(error)) return { source: undefined };
    throw error;
  });
  if (!source?.findings) return [];
  const { sample, reading } = source.findings;
  return likelyTypes(sample, [reading], schema).map(({ type: { typeName } }) => ({
    purpose: "The data fits",
    options: { message: typeName },
  }));
}
