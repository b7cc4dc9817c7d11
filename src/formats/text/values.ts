/**
 * The one value writer behind JSONL and CSV. It is the same code for every schema: a tree of nodes in memory tells it
 * where the columns are and what punctuation goes around their values.
 */
import { type Expr, type I32, Label, type Local, type Statement } from "../../wasm/code.ts";
import {
  block,
  br,
  brIf,
  brTable,
  forRange,
  increment,
  loop,
  ret,
  sections,
  select,
  when,
  whileLoop,
} from "../../wasm/control.ts";
import type { Func, NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";
import { cellRoutine } from "./cells.ts";
import { floatRoutine } from "./floats.ts";
import { putSigned, unsignedRoutine } from "./integers.ts";
import {
  Address,
  GUARDED_CELL,
  NAME_ENTRY_BYTES,
  NameEntry,
  NODE_BYTES,
  NODE_KINDS,
  NodeField,
  type NodeKind,
} from "./memory-map.ts";
import { ascii, asciiWord, type Out, put, putStored, storedLength, WriterModule } from "./output.ts";
import { base64Routine, escapeRoutine } from "./strings.ts";
import { durationRoutine, timestampRoutine } from "./times.ts";

const PARAMS = { out: "i32", first: "i32", last: "i32", from: "i32", to: "i32" } as const;
type WriteRoutine = Func<typeof PARAMS, "i32">;

/** The locals that say which value is being written, and where to. */
interface ValueLocals {
  readonly out: Out;
  readonly node: Local<"i32">;
  readonly row: Local<"i32">;
}

/** Exports `write`, which writes the nodes from `first` up to `last` for each row from `from` up to `to`. */
export function buildWriterModule(): WriterModule {
  const module = new WriterModule();
  const write = module.export(module.declare("write", PARAMS, "i32"));
  write.define(({ out, first, last, from, to }, local) => {
    const locals = { out, node: local("i32"), row: local("i32") };
    const writers = valueWriters(module, write, locals, local);
    const node = writeNode(module, locals, writers, local);
    return [forRange(locals.row, from, to, 1, forRange(locals.node, first, last, NODE_BYTES, node)), ret(out)];
  });
  return module;
}

function bitAt(bitmap: I32, index: Local<"i32">): Expr<"i32"> {
  return i32.and(i32.shrU(i32.load8U(i32.add(bitmap, i32.shrU(index, 3))), i32.and(index, 7)), 1);
}

function writeNode(
  module: WriterModule,
  locals: ValueLocals,
  writers: Record<NodeKind, Statement>,
  local: NewLocal,
): Statement {
  const { out, node, row } = locals;
  const validity = local("i32");
  const labels = NODE_KINDS.map(() => new Label());
  // The buffer is flushed only just before a write. A list or struct can therefore always remove its last comma.
  return block((next) => [
    when(
      validity.tee(i32.load(node, NodeField.validity)),
      when(i32.eqz(bitAt(validity, row)), [
        brIf(next, i32.eqz(storedLength(node, NodeField.ifNull))),
        module.makeRoom(out),
        putStored(out, node, NodeField.ifNull),
        br(next),
      ]),
    ),
    putPrefix(module, locals, local),
    block((done) =>
      sections(
        brTable(i32.load(node, NodeField.kind), labels, done),
        NODE_KINDS.map((kind, index) => [labels[index], [writers[kind], br(done)]]),
      ),
    ),
    putStored(out, node, NodeField.suffix),
  ]);
}

/** Writes the prefix and makes room for the value. A long prefix or a full buffer, both rare, takes a slower call. */
function putPrefix(module: WriterModule, { out, node }: ValueLocals, local: NewLocal): Statement {
  const slowly = module.func("prefix", { out: "i32", at: "i32", left: "i32" }, "i32", ({ out, at, left }) =>
    loop((again) => [
      module.makeRoom(out),
      v128.store(out, v128.load(at)),
      when(i32.leU(left, 16), ret(i32.add(out, left))),
      increment(out, 16),
      increment(at, 16),
      increment(left, -16),
      br(again),
    ]),
  );
  const [at, left] = [local("i32"), local("i32")];
  return [
    at.set(i32.load(node, NodeField.prefix)),
    left.set(i32.load(node, NodeField.prefixLength)),
    when(i32.or(i32.gtU(left, 32), i32.gtU(out, Address.outputLimit)), out.set(slowly.call({ out, at, left })), [
      [0, 16].map((offset) => v128.store(out, v128.load(at, offset), offset)),
      increment(out, left),
    ]),
  ];
}

function valueWriters(
  module: WriterModule,
  write: WriteRoutine,
  locals: ValueLocals,
  local: NewLocal,
): Record<NodeKind, Statement> {
  const { out, node, row } = locals;
  const unsigned = unsignedRoutine(module);
  const escapeText = escapeRoutine(module);
  const cell = cellRoutine(module, escapeText);
  const [entry, number] = [local("i32"), local("i32")];

  const member = (name: keyof typeof NodeField): Expr<"i32"> => i32.load(node, NodeField[name]);
  const item = (buffer: keyof typeof NodeField, width: 4 | 8): Expr<"i32"> =>
    i32.add(member(buffer), i32.shl(row, Math.log2(width)));
  const [from, to] = [0, 4].map((offset) => i32.load(item("offsets", 4), offset));
  const span = { at: i32.add(member("values"), from), end: i32.add(member("values"), to) };
  const [word32, word64] = [i64.load32U(item("values", 4)), i64.load(item("values", 8))];
  const time = { out, seconds: word64, nanos: i64.load32S(item("first", 4)) };
  const isCell = i32.leU(member("escapes"), GUARDED_CELL);
  const text = (at: I32, end: I32): Statement => {
    const args = { out, at, end, escapes: member("escapes") };
    return when(isCell, out.set(cell.call(args)), out.set(escapeText.call(args)));
  };
  const nameEdge = (edge: number): Expr<"i32"> => i32.add(member("first"), i32.load(entry, edge));
  // Every member ends with a comma; the container takes the last one back.
  const children = (start: I32, end: I32): Statement => [
    out.set(write.call({ out, first: member("first"), last: member("last"), from: start, to: end })),
    out.set(i32.sub(out, i32.eq(i32.load8U(i32.sub(out, 1)), ascii(",")))),
  ];

  return {
    nothing: false,
    bool: [
      number.set(bitAt(member("values"), row)),
      i64.store(out, select("i64", number, asciiWord("true"), asciiWord("false"))),
      increment(out, i32.sub("false".length, number)),
    ],
    int32: putSigned(unsigned, out, i64.load32S(item("values", 4)), local),
    uint32: out.set(unsigned.call({ out, value: word32 })),
    int64: putSigned(unsigned, out, word64, local),
    uint64: out.set(unsigned.call({ out, value: word64 })),
    float32: out.set(floatRoutine(module, unsigned, "float32").call({ out, bits: word32, node })),
    float64: out.set(floatRoutine(module, unsigned, "float64").call({ out, bits: word64, node })),
    timestamp: out.set(timestampRoutine(module).call(time)),
    duration: out.set(durationRoutine(module, unsigned).call(time)),
    text: text(span.at, span.end),
    name: [
      number.set(i32.load(item("values", 4))),
      findName(node, number, entry, local),
      when(
        i32.and(i32.ltU(entry, member("last")), i32.eq(i32.load(entry, NameEntry.number), number)),
        text(nameEdge(NameEntry.start), nameEdge(NameEntry.end)),
        putSigned(unsigned, out, i64.extendS(number), local),
      ),
    ],
    bytes: when(
      i32.and(isCell, i32.eq(from, to)),
      put(out, '""'),
      out.set(base64Routine(module).call({ out, ...span })),
    ),
    struct: children(row, i32.add(row, 1)),
    list: children(from, to),
  };
}

/** Sets `entry` to the last one whose number is at most `number`, or else to the start of the table. */
function findName(node: Local<"i32">, number: Local<"i32">, entry: Local<"i32">, local: NewLocal): Statement {
  const [count, half, middle] = [local("i32"), local("i32"), local("i32")];
  return [
    entry.set(i32.load(node, NodeField.first)),
    count.set(i32.divU(i32.sub(i32.load(node, NodeField.last), entry), NAME_ENTRY_BYTES)),
    whileLoop(half.tee(i32.shrU(count, 1)), () => [
      middle.set(i32.add(entry, i32.mul(half, NAME_ENTRY_BYTES))),
      entry.set(select("i32", i32.leS(i32.load(middle, NameEntry.number), number), middle, entry)),
      count.set(i32.sub(count, half)),
    ]),
  ];
}
