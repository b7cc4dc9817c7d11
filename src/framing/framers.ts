import { WireType } from "../wire/constants.ts";
import { type Framer, readsElements } from "./block-builder.ts";
import { FramedLineFramer } from "./framed-line-framer.ts";
import { LengthFramer } from "./length-framer.ts";
import { LevelDbFramer } from "./leveldb.ts";
import { LineFramer } from "./line-framer.ts";
import { type FieldFraming, type Framing, fieldNumberOf, isFieldFraming } from "./names.ts";
import type { BlockOptions, ElementOptions } from "./types.ts";
import { WholeFramer } from "./whole-framer.ts";

interface FramerEntry {
  /** `size` is the input's, where it is known. */
  create(options: BlockOptions, size: number | undefined): Framer;
  /** Whether the bytes alone show where a frame starts, so that reading can begin anywhere. */
  readonly selfSynchronizing?: true;
}

const FRAMERS: Readonly<Record<Exclude<Framing, FieldFraming>, FramerEntry>> = {
  message: { create: (options, size) => new WholeFramer(options, size) },
  delimited: { create: (options) => new LengthFramer("delimited", options) },
  "delimited-newline": { create: (options) => new LengthFramer("delimited-newline", options) },
  tfrecord: { create: (options) => new LengthFramer("tfrecord", options), selfSynchronizing: true },
  u32be: { create: (options) => new LengthFramer("u32be", options) },
  u32le: { create: (options) => new LengthFramer("u32le", options) },
  grpc: { create: (options) => new LengthFramer("grpc", options) },
  "grpc-web-text": { create: (options) => new FramedLineFramer("grpc", options) },
  fstrm: { create: (options) => new LengthFramer("fstrm", options) },
  leveldb: { create: (options) => new LevelDbFramer(options), selfSynchronizing: true },
  base64: { create: (options) => new LineFramer(options), selfSynchronizing: true },
  "base64-delimited": { create: (options) => new FramedLineFramer("delimited", options), selfSynchronizing: true },
  hex: { create: (options) => new LineFramer(options), selfSynchronizing: true },
  // Making the text binary takes a schema, so here it is one record like `message`.
  text: { create: (options, size) => new WholeFramer(options, size) },
};

export function createFramer(framing: Framing, options: BlockOptions, size?: number): Framer {
  if (readsElements(framing, options)) return new LengthFramer("elements", options);
  if (isFieldFraming(framing)) return new LengthFramer("elements", { ...options, elements: occurrencesOf(framing) });
  return FRAMERS[framing].create(options, size);
}

export function isSelfSynchronizing(framing: Framing): boolean {
  return !isFieldFraming(framing) && FRAMERS[framing].selfSynchronizing === true;
}

function occurrencesOf(framing: FieldFraming): ElementOptions {
  const wanted = fieldNumberOf(framing);
  return {
    roleOf: (number, wireType) => (number === wanted && wireType === WireType.DELIMITED ? "element" : "other"),
    messages: true,
    fieldFraming: framing,
  };
}
