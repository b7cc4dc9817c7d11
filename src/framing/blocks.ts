import { WirecolError } from "../errors.ts";
import { BlockBuilder, DONE } from "./block-builder.ts";
import { createFramer } from "./framers.ts";
import { GrpcExpander } from "./grpc.ts";
import { type Block, type BlockOptions, type ByteStream, FRAMINGS, type Framing } from "./types.ts";
import { Window } from "./window.ts";

/** Cuts an input into blocks of whole records, reading no further ahead than one block. Closes `bytes` at the end. */
export async function* readBlocks(
  bytes: ByteStream,
  framing: Framing,
  options: BlockOptions = {},
): AsyncGenerator<Block> {
  try {
    checkFraming(framing);
    checkCount("blockBytes", options.blockBytes);
    const window = new Window(options);
    const builder = new BlockBuilder(options);
    const framer = createFramer(framing, options, bytes.size);
    const expander = framing === "grpc" ? new GrpcExpander(options) : null;
    for (;;) {
      const { offset } = window;
      const { line } = framer;
      const wanted = framer.scan(window, builder);
      if (!builder.isEmpty) {
        const end = { offset: framer.openFrame ?? offset + window.at, line: framer.line };
        const block = builder.take({ file: bytes.file, framing, offset, line }, window.release(bytes, wanted), end);
        if (expander) yield* expander.expand(block);
        else yield block;
      }
      if (wanted === DONE) return;
      await window.fill(bytes, wanted);
    }
  } finally {
    await bytes.close();
  }
}

/** The memory behind a block, to transfer along with it. */
export function blockBuffers({ records: { data, starts, ends }, frames }: Block): ArrayBuffer[] {
  return [data, starts, ends, frames].map(({ buffer }) => buffer).filter((buffer) => buffer instanceof ArrayBuffer);
}

export function checkFraming(framing: Framing): void {
  if (FRAMINGS.includes(framing)) return;
  throw new WirecolError("argument", `There is no framing "${framing}". Choose from auto, ${FRAMINGS.join(", ")}.`);
}

/** Checks an option that is a size, if it was given. */
export function checkCount(name: string, value: number | undefined): void {
  if (value === undefined || (Number.isInteger(value) && value > 0)) return;
  throw new WirecolError("argument", `${name} must be a whole number above 0, not ${value}.`);
}
