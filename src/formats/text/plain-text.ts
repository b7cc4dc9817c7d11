/**
 * Most text needs no escape, no quotes and no guard, and is only copied. The values of a column lie end to end, so one
 * scan clears many of them: a node's `plainEnd` is the address up to which no byte needs attention.
 */

import { ascii } from "../../spelling/emitters.ts";
import { escapeRoutine, MAY_NEED_ESCAPE, ordinaryBytes, type TextRoutine } from "../../spelling/strings.ts";
import type { I32, Local, Statement } from "../../wasm/code.ts";
import { brIf, increment, loop, ret, when } from "../../wasm/control.ts";
import type { Func } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";
import { cellRoutine, NEED_QUOTES } from "./cells.ts";
import { Address, NodeField, SLACK } from "./memory-map.ts";
import type { NodeLocals, WriterModule } from "./output.ts";

const LOOKAHEAD = SLACK / 2;

/** `scanFrom` is where the text that is yet to be written starts: after this value, or at the first name of a table. */
const PARAMS = { out: "i32", node: "i32", at: "i32", end: "i32", scanFrom: "i32" } as const;

export interface TextLocals extends NodeLocals {
  readonly at: Local<"i32">;
  readonly end: Local<"i32">;
}

/** Emits the writing of text, within JSON or as a whole CSV cell. */
export class PlainText {
  readonly #module: WriterModule;
  readonly #slowText: Func<typeof PARAMS, "i32">;
  readonly #slowCell: Func<typeof PARAMS, "i32">;

  constructor(module: WriterModule) {
    const escapeText = escapeRoutine(module);
    this.#slowText = scanningRoutine(module, escapeText, MAY_NEED_ESCAPE);
    this.#slowCell = scanningRoutine(module, cellRoutine(module, escapeText), NEED_QUOTES);
    this.#module = module;
  }

  put(isCell: boolean, { out, node, at, end }: TextLocals, scanFrom: I32): Statement {
    const plainEnd = i32.load(node, NodeField.plainEnd);
    // A first byte that may start a formula leaves nothing plain.
    const limit = isCell ? i32.and(plainEnd, i32.load8S(i32.load8U(at), Address.safeLeads)) : plainEnd;
    const copy = [
      this.#module.putBytes(out, at, i32.sub(end, at)),
      // An empty cell is quoted, to tell it from a null.
      isCell && [i32.store16(out, ascii('"') * 0x101), increment(out, i32.shl(i32.eq(at, end), 1))],
    ];
    return when(
      i32.leU(end, limit),
      copy,
      out.set((isCell ? this.#slowCell : this.#slowText).call({ out, node, at, end, scanFrom })),
    );
  }
}

/** Writes any text with `general`, and moves `plainEnd` on if it has been reached. */
function scanningRoutine(
  module: WriterModule,
  general: TextRoutine,
  special: readonly number[],
): Func<typeof PARAMS, "i32"> {
  return module.func(`${general.name}AndScan`, PARAMS, "i32", ({ out, node, at, end, scanFrom }, local) => {
    const [bytes, run] = [local("v128"), local("i32")];
    return [
      when(i32.gtU(end, i32.load(node, NodeField.plainEnd)), [
        loop((again) => [
          bytes.set(v128.load(scanFrom)),
          run.set(ordinaryBytes(module, bytes, special)),
          increment(scanFrom, 16),
          when(i32.eq(run, 16), brIf(again, i32.ltU(scanFrom, i32.add(end, LOOKAHEAD)))),
        ]),
        i32.store(node, i32.add(scanFrom, i32.sub(run, 16)), NodeField.plainEnd),
      ]),
      ret(general.call({ out, at, end, escapes: i32.load(node, NodeField.escapes) })),
    ];
  });
}
