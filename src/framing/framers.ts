import { type Framer, readsElements } from "./block-builder.ts";
import { LengthFramer } from "./length-framer.ts";
import { LineFramer } from "./line-framer.ts";
import type { Framing } from "./names.ts";
import type { BlockOptions } from "./types.ts";
import { WholeFramer } from "./whole-framer.ts";

interface FramerEntry {
  /** `size` is the input's, where it is known. */
  create(options: BlockOptions, size: number | undefined): Framer;
  /** Whether the bytes alone show where a frame starts, so that reading can begin anywhere. */
  readonly selfSynchronizing?: true;
}

export const FRAMERS: Readonly<Record<Framing, FramerEntry>> = {
  message: { create: (options, size) => new WholeFramer(options, size) },
  delimited: { create: (options) => new LengthFramer("delimited", options) },
  tfrecord: { create: (options) => new LengthFramer("tfrecord", options), selfSynchronizing: true },
  u32be: { create: (options) => new LengthFramer("u32be", options) },
  u32le: { create: (options) => new LengthFramer("u32le", options) },
  grpc: { create: (options) => new LengthFramer("grpc", options) },
  base64: { create: (options) => new LineFramer(options), selfSynchronizing: true },
  hex: { create: (options) => new LineFramer(options), selfSynchronizing: true },
  // Making the text binary takes a schema, so here it is one record like `message`.
  text: { create: (options, size) => new WholeFramer(options, size) },
};

export function createFramer(framing: Framing, options: BlockOptions, size?: number): Framer {
  if (readsElements(framing, options)) return new LengthFramer("elements", options);
  return FRAMERS[framing].create(options, size);
}
