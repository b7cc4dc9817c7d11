import { BlockBuilder } from "./block-builder.ts";
import { copyOf } from "./bytes.ts";
import { LengthFramer } from "./length-framer.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import { LineDecoder } from "./line-codecs.ts";
import { LineFramer } from "./line-framer.ts";
import type { BlockOptions, PartialRecord } from "./types.ts";
import { Window } from "./window.ts";

/** Frames lines of base64 that each hold any number of frames. All records of a line have the line's offset. */
export class FramedLineFramer extends LineFramer {
  readonly #kind: "delimited" | "grpc";
  readonly #options: BlockOptions;
  #partial: PartialRecord | null = null;

  constructor(kind: "delimited" | "grpc", options: BlockOptions) {
    super(options);
    this.#kind = kind;
    this.#options = { ...options, from: undefined, range: undefined };
  }

  override scan(window: Window, block: BlockBuilder): number {
    const wanted = super.scan(window, block);
    // All of a sample may lie in one line.
    const rest = window.isFixed && wanted > 0 ? super.partial(window) : null;
    if (rest) this.#add(window, block, window.end - rest.data.length, window.end, window.end, false);
    return wanted;
  }

  override partial(): PartialRecord | null {
    return this.#partial;
  }

  protected override addLine(window: Window, block: BlockBuilder, start: number, stop: number, next: number): boolean {
    return this.#add(window, block, start, stop, next, true);
  }

  #add(window: Window, block: BlockBuilder, start: number, stop: number, next: number, isWhole: boolean): boolean {
    const { data, at, isFixed } = window;
    const { line } = this;
    const offset = window.offset + at;
    const decoder = new LineDecoder("base64", stop - start, { inChunks: true });
    const isSound = decoder.decode(data, start, stop, !isWhole);
    const { complaint: reason } = decoder;
    // A line that is cut off inside a byte still has its earlier frames.
    const hasFrames = isSound || decoder.decode(data, start, stop, true);

    const decoded = decoder.output.subarray(0, decoder.length);
    const inner = Object.assign(new Window({}), { data: decoded, end: decoded.length, ended: isWhole, isFixed });
    const [framer, builder] = [new LengthFramer(this.#kind, this.#options), new BlockBuilder(this.#options)];
    framer.scan(inner, builder);
    if (!isWhole) this.#partial = framer.partial(inner);
    const { records, damage } = builder.take({ framing: this.#kind, offset: 0 }, decoded, { offset: inner.at });

    block.controlBytes += builder.controlBytes;
    const base = block.copy(offset, decoded);
    let rest = next - at;
    for (let index = 0, damaged = 0; index < records.starts.length; index++) {
      const { index: lostAt, ...lost } = damage[damaged] ?? {};
      const [from, to] = [records.starts[index], records.ends[index]];
      const size = Math.floor((4 * (lostAt === index ? lost.length : to - from)) / 3);
      rest -= size;
      if (lostAt !== index) block.addCopied(offset, base + from, base + to, size, line);
      else {
        damaged++;
        const reworded = lost.reason.replace("the input ends", "the line ends");
        if (!block.addDamage({ ...lost, reason: reworded, isCut: false, offset, length: size, line }, 0)) return false;
      }
    }
    if (isSound || (hasFrames && damage.at(-1)?.isCut)) {
      block.passOver(offset, rest, "framing");
      return true;
    }
    const bytes = copyOf(data, at, Math.min(stop, at + MAX_DAMAGE_BYTES));
    return block.addDamage({ kind: "data", reason, offset, length: rest, line, bytes }, 0);
  }
}
