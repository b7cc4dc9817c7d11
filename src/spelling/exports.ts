/** Emits the `SpellerRoutines`: each spelling for one value, and in a loop for a whole column. */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { forRange, increment, ret, when } from "../wasm/control.ts";
import type { Locals, NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { i64x2, v128 } from "../wasm/simd.ts";
import { bitAt, type Out, putBool, SpellingModule } from "./emitters.ts";
import { type FloatKind, floatRoutine } from "./floats.ts";
import { putSign, putUnsigned, type UnsignedRoutine, unsignedRoutine } from "./integers.ts";
import { type ColumnSpelling, NUMBER_WIDTHS, type NumberSpelling } from "./memory-map.ts";
import { putPlainFloat } from "./plain-floats.ts";
import { base64Routine, escapeRoutine, hexDigits, hexRoutine } from "./strings.ts";
import { TableAddress } from "./tables.ts";
import { dateRoutine, durationRoutine, type TimeRoutine, timestampRoutine } from "./times.ts";

const NUMBER_PARAMS = { out: "i32", low: "i32", high: "i32" } as const;
const COLUMN_PARAMS = {
  out: "i32",
  from: "i32",
  to: "i32",
  values: "i32",
  parts: "i32",
  validity: "i32",
  offsets: "i32",
  origin: "i32",
} as const;

/** Writes the number whose bits are given. Those of a 32-bit number have zeros above them. */
type PutNumber = (out: Out, bits: Local<"i64">, local: NewLocal) => Statement;
type PutRow = (params: Locals<typeof COLUMN_PARAMS>, row: Local<"i32">, local: NewLocal) => Statement;

export function buildSpellerModule(): SpellingModule {
  const module = new SpellingModule();
  const unsigned = unsignedRoutine(module);
  for (const [spelling, put] of Object.entries(numberEmitters(module, unsigned))) {
    exportNumber(module, spelling as NumberSpelling, put);
  }
  exportTime(module, "timestamp", timestampRoutine(module));
  exportTime(module, "duration", durationRoutine(module, unsigned));
  exportColumn(module, "bool", ({ out, values }, row, local) => {
    const flag = local("i32");
    return [flag.set(bitAt(values, row)), putBool(out, flag)];
  });
  const base64 = module.export(base64Routine(module));
  exportColumn(module, "base64", ({ out, values, parts }, row) => {
    const [at, end] = [0, 4].map((offset) => i32.add(values, i32.load(itemAt(parts, row, 4), offset)));
    return out.set(base64.call({ out, at, end }));
  });
  module.export(hexRoutine(module));
  module.export(escapeRoutine(module));
  return module;
}

function numberEmitters(module: SpellingModule, unsigned: UnsignedRoutine): Record<NumberSpelling, PutNumber> {
  const date = dateRoutine(module);
  const natural: PutNumber = (out, bits, local) => putUnsigned(unsigned, out, bits, local);
  const signed: PutNumber = (out, bits, local) => [putSign(out, bits, local), natural(out, bits, local)];
  const float = (kind: FloatKind): PutNumber => {
    const general = floatRoutine(module, unsigned, kind);
    const quote = TableAddress.emptyText;
    return (out, bits, local) =>
      putPlainFloat(module, kind, { out, bits }, out.set(general.call({ out, bits, quote })), local);
  };
  const hex =
    (width: number): PutNumber =>
    (out, bits, local) => {
      const bytes = local("v128");
      const highestFirst = Array.from({ length: 8 }, (_, place) => (width - 1 - place) & 7);
      return [
        bytes.set(i64x2.splat(bits)),
        v128.store(out, hexDigits(module, bytes, highestFirst)),
        increment(out, 2 * width),
      ];
    };
  return {
    int32: (out, bits, local) => [bits.set(i64.extendS(i32.wrap(bits))), signed(out, bits, local)],
    uint32: natural,
    int64: signed,
    uint64: natural,
    float32: float("float32"),
    float64: float("float64"),
    date: (out, bits) => out.set(date.call({ out, days: i32.wrap(bits) })),
    hex32: hex(4),
    hex64: hex(8),
  };
}

function exportNumber(module: SpellingModule, spelling: NumberSpelling, put: PutNumber): void {
  const width = NUMBER_WIDTHS[spelling];
  const single = module.func(`${spelling}Value`, NUMBER_PARAMS, "i32", ({ out, low, high }, local) => {
    const bits = local("i64");
    return [bits.set(width === 8 ? joinHalves(low, high) : i64.extendU(low)), put(out, bits, local), ret(out)];
  });
  module.export(single);
  exportColumn(module, spelling, ({ out, values }, row) => {
    const [low, high] = [0, 4].map((offset) => i32.load(itemAt(values, row, width), offset));
    return out.set(single.call({ out, low, high }));
  });
}

function exportTime(module: SpellingModule, kind: "timestamp" | "duration", routine: TimeRoutine): void {
  module.export(
    module.func(`${kind}Value`, { ...NUMBER_PARAMS, nanos: "i32" }, "i32", ({ out, low, high, nanos }) =>
      ret(routine.call({ out, seconds: joinHalves(low, high), nanos: i64.extendS(nanos) })),
    ),
  );
  exportColumn(module, kind, ({ out, values, parts }, row) =>
    out.set(
      routine.call({ out, seconds: i64.load(itemAt(values, row, 8)), nanos: i64.load32S(itemAt(parts, row, 4)) }),
    ),
  );
}

function exportColumn(module: SpellingModule, spelling: ColumnSpelling, put: PutRow): void {
  const routine = module.func(`${spelling}Column`, COLUMN_PARAMS, "i32", (params, local) => {
    const { out, from, to, validity, offsets, origin } = params;
    const row = local("i32");
    return [
      forRange(row, from, to, 1, [
        when(i32.or(i32.eqz(validity), bitAt(validity, row)), put(params, row, local)),
        i32.store(itemAt(offsets, row, 4), i32.sub(out, origin), 4),
      ]),
      ret(out),
    ];
  });
  module.export(routine);
}

function itemAt(array: I32, index: I32, width: number): Expr<"i32"> {
  return i32.add(array, i32.shl(index, Math.log2(width)));
}

function joinHalves(low: I32, high: I32): Expr<"i64"> {
  return i64.or(i64.extendU(low), i64.shl(i64.extendU(high), 32));
}
