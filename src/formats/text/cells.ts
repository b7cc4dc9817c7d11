/** Text that fills a whole CSV cell: when to quote it, and when a spreadsheet would run it. */

import { ascii, put, putIf } from "../../spelling/emitters.ts";
import { ordinaryBytes, TEXT_PARAMS, type TextRoutine } from "../../spelling/strings.ts";
import type { Expr, I32, Statement } from "../../wasm/code.ts";
import { brIf, increment, loop, ret, select, when, whileLoop } from "../../wasm/control.ts";
import type { Func } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";
import { Address, escapeTable, LENIENT_CELL, RAW_CELL, SLACK } from "./memory-map.ts";
import type { WriterModule } from "./output.ts";

/** Control characters need quotes too. Spreadsheets in many locales split cells at a semicolon. */
export const NEED_QUOTES = [...'",;'].map(ascii);
const FORMULA_SIGNS = "=+-@";
/** Some East Asian spreadsheets take these for the signs above. Each is three bytes, read here as one number. */
const WIDE_SIGNS = [..."＝＋－＠"].map((sign) =>
  new TextEncoder().encode(sign).reduceRight((word, byte) => (word << 8) | byte),
);
const WIDE_LEAD = WIDE_SIGNS[0] & 0xff;

/** Whether text that starts with this byte may need the guard. */
export function mayLeadFormula(byte: number): boolean {
  return byte <= ascii(" ") || byte === WIDE_LEAD || `'${FORMULA_SIGNS}`.includes(String.fromCharCode(byte));
}

const COPIED_BYTES = SLACK / 2;

const SPAN = { at: "i32", end: "i32" } as const;
type SpanTest = Func<typeof SPAN, "i32">;

function isOneOf(value: I32, choices: string | readonly number[]): Expr<"i32"> {
  const codes = typeof choices === "string" ? [...choices].map(ascii) : choices;
  return codes.map((code) => i32.eq(value, code)).reduce(i32.or);
}

/** Takes `RAW_CELL`, `LENIENT_CELL` or `GUARDED_CELL` for `escapes`. */
export function cellRoutine(module: WriterModule, escapeText: TextRoutine): TextRoutine {
  const isFormula = formulaTest(module);
  return module.func("cell", TEXT_PARAMS, "i32", ({ out, at, end, escapes }, local) => {
    const [bytes, scanned, run, guarded] = [local("v128"), local("i32"), local("i32"), local("i32")];
    const [first, quoted] = [local("i32"), local("i32")];
    const length = i32.sub(end, at);
    const mayBeFormula = i32.eqz(i32.load8U(first.tee(i32.load8U(at)), Address.safeLeads));
    return [
      when(i32.eq(at, end), [put(out, '""'), ret(out)]),
      when(i32.and(mayBeFormula, i32.ne(escapes, RAW_CELL)), [
        guarded.set(
          i32.and(isFormula.call({ at, end }), i32.or(i32.ne(escapes, LENIENT_CELL), i32.ne(first, ascii("'")))),
        ),
        i32.store(Address.guardedCells, i32.add(i32.load(Address.guardedCells), guarded)),
      ]),
      loop((again) => [
        bytes.set(v128.load(i32.add(at, scanned))),
        // The scan also copies, so that a short cell that needs no quotes is done in one pass. The mask keeps a long
        // cell within the room that is sure to be there; that copy is then written over.
        v128.store(i32.add(out, i32.and(scanned, COPIED_BYTES - 1)), bytes),
        run.set(ordinaryBytes(module, bytes, NEED_QUOTES)),
        when(i32.ltU(i32.add(scanned, run), length), [
          increment(scanned, 16),
          brIf(again, i32.eq(run, 16)),
          quoted.set(1),
        ]),
      ]),
      when(i32.and(i32.eqz(i32.or(quoted, guarded)), i32.leU(length, COPIED_BYTES)), ret(i32.add(out, length))),
      putIf(out, '"', quoted),
      putIf(out, "'", guarded),
      out.set(escapeText.call({ out, at, end, escapes: escapeTable("cell") })),
      putIf(out, '"', quoted),
      ret(out),
    ];
  });
}

/**
 * Whether text that is not empty needs the guard. Leading apostrophes are passed over, so that `'=x` is guarded too and
 * stays distinct from a guarded `=x`.
 */
function formulaTest(module: WriterModule): SpanTest {
  const isNumber = signedNumberTest(module);
  return module.func("isFormula", SPAN, "i32", ({ at, end }, local) => {
    const first = local("i32");
    return [
      whileLoop(isOneOf(first.tee(i32.load8U(at)), "'"), () => [increment(at), when(i32.eq(at, end), ret(0))]),
      when(isOneOf(first, "+-"), ret(i32.eqz(isNumber.call({ at, end })))),
      when(isOneOf(first, `${FORMULA_SIGNS}\t\r`), ret(1)),
      when(i32.eq(first, WIDE_LEAD), ret(isOneOf(i32.and(i32.load(at), 0xffffff), WIDE_SIGNS))),
      // A spreadsheet may trim white space before it looks for a formula.
      whileLoop(i32.ltU(at, end), () => [
        first.set(i32.load8U(at)),
        when(i32.gtU(first, ascii(" ")), ret(i32.eq(first, ascii("=")))),
        increment(at),
      ]),
      ret(0),
    ];
  });
}

/** Whether what follows a sign is digits with at most one point, and perhaps an exponent. */
function signedNumberTest(module: WriterModule): SpanTest {
  return module.func("isSignedNumber", SPAN, "i32", ({ at, end }, local) => {
    const sawDigit = local("i32");
    const next = select("i32", i32.ltU(at, end), i32.load8U(at), 0);
    const digits = (): Statement =>
      whileLoop(i32.ltU(i32.sub(next, ascii("0")), 10), () => [increment(at), sawDigit.set(1)]);
    return [
      increment(at),
      digits(),
      when(isOneOf(next, "."), [increment(at), digits()]),
      when(i32.and(sawDigit, isOneOf(next, "eE")), [
        increment(at),
        increment(at, isOneOf(next, "+-")),
        sawDigit.set(0),
        digits(),
      ]),
      ret(i32.and(sawDigit, i32.eq(at, end))),
    ];
  });
}
