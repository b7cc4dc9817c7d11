import { isBadEnd } from "../compression/codec.ts";
import { type ErrorData, isDataError, type WirecolError } from "../errors.ts";
import { BlockBuilder, DONE } from "./block-builder.ts";
import { ByteList, NO_BYTES } from "./bytes.ts";
import { withCompressions } from "./expand.ts";
import { createFramer } from "./framers.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import { LostRange } from "./lost-range.ts";
import type { Framing } from "./names.ts";
import type { Block, BlockOptions, ByteStream } from "./types.ts";
import { Window } from "./window.ts";

/** Cuts an input into blocks of whole records, reading no further ahead than one block. Closes `bytes` at the end. */
export async function* readBlocks(
  bytes: ByteStream,
  framing: Framing,
  options: BlockOptions = {},
): AsyncGenerator<Block> {
  try {
    const window = new Window(options);
    const builder = new BlockBuilder(options);
    const framer = createFramer(framing, options, bytes.size);
    let cut: WirecolError | undefined;
    for (;;) {
      const { offset } = window;
      const { line } = framer;
      let wanted = framer.scan(window, builder);
      let end = framer.openFrame ?? offset + window.at;
      if (cut) {
        const lost = new LostRange(window, { kind: "data", reason: cut.reason, endsInput: true });
        const rest = lost.extend(window, window.end).toDamage();
        builder.addDamage(
          { ...rest, offset: end, length: offset + window.end - end },
          builder.isCopied ? 0 : window.at,
        );
        [end, wanted] = [offset + window.end, DONE];
      }
      if (!builder.isEmpty) {
        const head = { file: bytes.file, framing, offset, line };
        const data = builder.isCopied ? NO_BYTES : window.release(bytes, wanted);
        const block = builder.take(head, data, { offset: end, line: framer.line });
        yield withCompressions(block, { flaggedOnly: options.lenient });
      }
      if (wanted === DONE) return;
      try {
        await window.fill(bytes, wanted);
      } catch (error) {
        if (!options.skipsCutCompressed || !isBadEnd(error)) throw error;
        cut = error;
      }
    }
  } finally {
    await bytes.close();
  }
}

/** An input that cannot be read, as one block that has all of it as damage. Closes `bytes`. */
export async function* rejectInput(bytes: ByteStream, { reason, advice }: ErrorData): AsyncGenerator<Block> {
  const kept = new ByteList();
  try {
    for await (const chunk of bytes.chunks()) {
      kept.append(chunk.subarray(0, MAX_DAMAGE_BYTES - kept.length));
      // Only an input of unknown size must be read to its end, for its length.
      if (kept.length === MAX_DAMAGE_BYTES && bytes.size !== undefined) break;
    }
  } catch (error) {
    // A broken compressed file ends where it breaks.
    if (!isDataError(error)) throw error;
  } finally {
    await bytes.close();
  }
  const length = Math.max(bytes.size ?? 0, bytes.position);
  const builder = new BlockBuilder({});
  builder.addDamage({ kind: "data", reason, advice, endsInput: true, offset: 0, length, bytes: kept.take() }, 0);
  yield builder.take({ file: bytes.file, framing: "message", offset: 0 }, new Uint8Array(0), { offset: length });
}
