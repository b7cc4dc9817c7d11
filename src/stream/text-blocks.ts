import type { Decoder, OnError } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { copyOf } from "../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../framing/limits.ts";
import type { Block } from "../framing/types.ts";

/** Makes the one record of a `text` input binary. */
export async function* textBlocks(
  blocks: AsyncIterable<Block>,
  decoder: Decoder,
  onError?: OnError,
): AsyncGenerator<Block> {
  const { textToBinary } = await import("../reflect/text-format.ts");
  const convert = (block: Block): Block => {
    const text = block.records.data;
    try {
      const data = textToBinary(decoder.schema, decoder.message, text);
      return { ...block, offset: null, records: { data, starts: Int32Array.of(0), ends: Int32Array.of(data.length) } };
    } catch (error) {
      if (!(error instanceof WirecolError)) throw error;
      const { kind, reason, line, place } = error;
      if (onError !== "skip") throw new WirecolError(kind, reason, { ...place, file: block.file, record: 0 });
      const bytes = copyOf(text, 0, MAX_DAMAGE_BYTES);
      return { ...block, damage: [{ index: 0, kind: "data", reason, line, offset: 0, length: text.length, bytes }] };
    }
  };
  for await (const block of blocks) yield block.damage.length > 0 ? block : convert(block);
}
