/** Values as text. Each kernel takes one operand, and gives a validated string column. */
import { sequence } from "../../columns/positions.ts";
import { hexColumn, spellColumn, spellTimes } from "../../columns/spell.ts";
import { take } from "../../columns/take.ts";
import { isAscii, namesColumn, namesSize, VALID_STRING } from "../../columns/text.ts";
import type { Column, NumberKind, Values } from "../../columns/types.ts";
import { countInvalidBytes } from "../../utf8.ts";
import type { Call, Kernel } from "./kernel.ts";
import { show } from "./show.ts";
import { type Contents, strict } from "./strict.ts";

/** Any scalar as CSV spells it, but bytes are read as UTF-8. */
export const text: Kernel = strict(VALID_STRING, (call, operand) => {
  const { kind } = operand.type;
  switch (kind) {
    case "string":
    case "bytes":
    case "json":
      return readUtf8(call, operand);
    case "enum":
    case "oneof":
      call.memory.charge(4 * operand.length + namesSize(operand, 0, operand.length));
      return namesColumn(operand);
    case "date":
    case "timestamp":
    case "duration":
      return spellTimes(operand, call.memory);
    default:
      return spellColumn(operand, kind as NumberKind | "bool", call.memory);
  }
});

/** Of bytes, a string, a message or JSON; or of an integer, as 8 or 16 digits in two's complement. */
export const hex: Kernel = strict(VALID_STRING, ({ memory }, operand) => {
  if (operand.offsets) return hexColumn(operand, memory);
  return spellColumn(operand, (operand.values as Values).BYTES_PER_ELEMENT === 8 ? "hex64" : "hex32", memory);
});

/** Standard, padded base64 of bytes. */
export const base64: Kernel = strict(VALID_STRING, ({ memory }, operand) => spellColumn(operand, "base64", memory));

/** Shares the buffers, unless some rows fail and must be emptied. */
function readUtf8(call: Call, operand: Column): Contents {
  const { type, length } = operand;
  const offsets = operand.offsets as Int32Array;
  const bytes = operand.values as Uint8Array;
  const isKnown = type.kind === "json" || (type.kind === "string" && type.validated);
  const explain = (row: number): string => `${show(operand, row)} is not valid UTF-8.`;
  let kept: Int32Array | undefined;
  for (let row = isKnown || isAscii(bytes.subarray(0, offsets[length])) ? length : 0; row < length; row++) {
    if (countInvalidBytes(bytes, offsets[row], offsets[row + 1]) === 0) continue;
    kept ??= sequence(0, length);
    kept[row] = -1;
    call.fail(row, explain);
  }
  return kept ? take(operand, kept, call.memory) : operand;
}
