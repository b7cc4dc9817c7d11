import { WirecolError } from "../errors.ts";
import { copyOf } from "../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../framing/limits.ts";
import type { Block } from "../framing/types.ts";
import { textToBinary } from "../reflect/text-format.ts";
import type { DeclaredMessage } from "../schema/model.ts";

/** Makes the one record of a `text` input binary. */
export function textToBinaryBlock(block: Block, type: DeclaredMessage): Block {
  if (block.damage.length > 0) return block;
  const text = block.records.data;
  try {
    const data = textToBinary(type, text);
    const records = { data, starts: Int32Array.of(0), ends: Int32Array.of(data.length) };
    return { ...block, offset: null, records, sizes: Int32Array.of(text.length) };
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
    const { reason, line, column } = error;
    const bytes = copyOf(text, 0, MAX_DAMAGE_BYTES);
    return {
      ...block,
      damage: [{ index: 0, kind: "data", reason, line, column, offset: 0, length: text.length, bytes }],
    };
  }
}
