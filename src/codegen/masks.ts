/** Leaving unread the elements of a level that a filter has dropped. */
import type { I32, Local, Statement } from "../wasm/code.ts";
import { select, when } from "../wasm/control.ts";
import { i32 } from "../wasm/numeric.ts";
import type { Frame } from "./frame.ts";
import type { Image } from "./image.ts";
import { MASK_STATE, scaled, Word } from "./memory-map.ts";
import { NodeRecord } from "./node-record.ts";
import type { MaskPlace } from "./program.ts";
import type { Payload } from "./writers.ts";

function word({ state }: MaskPlace, name: keyof typeof MASK_STATE): Word {
  return new Word(0, state + MASK_STATE[name]);
}

/** A masked field shares its code with no other, so its list is at a fixed address. */
function elementCount(image: Image, { list }: MaskPlace): I32 {
  return new NodeRecord(0, image.address(list)).get("count");
}

/** Points the mask at its part for the chunk's record `index`. Each record starts afresh, so a bad one shifts nothing. */
export function beginMask(image: Image, mask: MaskPlace, index: Local<"i32">): Statement {
  const starts = word(mask, "starts").get();
  const bound = (offset: number): I32 =>
    i32.add(word(mask, "wanted").get(), i32.load(i32.add(starts, scaled(index, 4)), offset));
  return when(starts, [
    word(mask, "origin").set(i32.sub(bound(0), elementCount(image, mask))),
    word(mask, "end").set(bound(4)),
  ]);
}

/**
 * Finds whether the element that is about to be appended is wanted. This changes nothing, so the field can be retried.
 * The mask covers only the elements that a record ends up with. A rival in a oneof or a later match can clear a longer
 * list, and its elements beyond the mask are unwanted.
 */
export function testMask(frame: Frame, mask: MaskPlace, whole: Payload): { test: Statement; payload: Payload } {
  const [at, isWanted, end] = [frame.local("i32"), frame.local("i32"), frame.local("i32")];
  const test = [
    at.set(i32.add(word(mask, "origin").get(), elementCount(frame.unit.program.image, mask))),
    when(
      i32.ltU(at, word(mask, "end").get()),
      isWanted.set(i32.load8U(at)),
      isWanted.set(i32.eqz(word(mask, "starts").get())),
    ),
    end.set(select("i32", isWanted, whole.end, whole.start)),
  ];
  return { test, payload: { ...whole, end, mask: { isWanted, whole } } };
}
