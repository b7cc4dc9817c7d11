/**
 * The one value writer behind JSONL and CSV. It is the same code for every schema: a tree of nodes in memory tells it
 * where the columns are and what punctuation goes around their values.
 */
import type { NumberKind } from "../../columns/types.ts";
import { ascii, bitAt, put, putBool, putStored } from "../../spelling/emitters.ts";
import { putSign, type UnsignedRoutine, unsignedRoutine } from "../../spelling/integers.ts";
import { base64Routine } from "../../spelling/strings.ts";
import { dateRoutine, durationRoutine, timestampRoutine } from "../../spelling/times.ts";
import { type Expr, Label, type Local, type Statement } from "../../wasm/code.ts";
import {
  block,
  br,
  brIf,
  brTable,
  forRange,
  loop,
  ret,
  sections,
  select,
  when,
  whileLoop,
} from "../../wasm/control.ts";
import type { NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import {
  GUARDED_CELL,
  NAME_ENTRY_BYTES,
  NameEntry,
  NODE_KINDS,
  NodeField,
  type NodeKind,
  NUMBER_KINDS,
} from "./memory-map.ts";
import { addressOf, NumberWriter } from "./numbers.ts";
import { type ValueLocals, WRITE_PARAMS, type WriteRoutine, WriterModule } from "./output.ts";
import { PlainText } from "./plain-text.ts";
import { exportLink, putLinked } from "./sparse.ts";

/** A longer prefix takes a call. */
const SHORT_PREFIX = 32;

/** Exports `link`, and `write`, which writes the list of nodes that starts at `first` for each row from `from` up to `to`. */
export function buildWriterModule(): WriterModule {
  const module = new WriterModule();
  const write = module.export(module.declare("write", WRITE_PARAMS, "i32"));
  write.define(({ out, first, from, to }, local) => {
    const [node, row] = [local("i32"), local("i32")];
    const locals = { out, node, row };
    const writers = valueWriters(module, write, locals, local);
    const nodes = loop((again) => [
      writeNode(module, locals, writers, local),
      brIf(again, node.tee(i32.load(node, NodeField.next))),
    ]);
    return [forRange(row, from, to, 1, [node.set(first), nodes]), ret(out)];
  });
  exportLink(module);
  return module;
}

function writeNode(
  module: WriterModule,
  { out, node, row }: ValueLocals,
  writers: Record<NodeKind, Statement>,
  local: NewLocal,
): Statement {
  const [validity, length] = [local("i32"), local("i32")];
  const labels = NODE_KINDS.map(() => new Label());
  return block((next) => [
    module.makeRoom(out),
    when(
      validity.tee(i32.load(node, NodeField.validity)),
      when(i32.eqz(bitAt(validity, row)), [putStored(out, node, NodeField.ifNull), br(next)]),
    ),
    length.set(i32.load(node, NodeField.prefixLength)),
    module.putBytes(out, i32.add(node, NodeField.prefix), length, SHORT_PREFIX),
    block((done) =>
      sections(
        brTable(i32.load(node, NodeField.kind), labels, done),
        NODE_KINDS.map((kind, index) => [labels[index], [writers[kind], br(done)]]),
      ),
    ),
    putStored(out, node, NodeField.suffix),
  ]);
}

function valueWriters(
  module: WriterModule,
  write: WriteRoutine,
  locals: ValueLocals,
  local: NewLocal,
): Record<NodeKind, Statement> {
  const { out, node, row } = locals;
  const unsigned = unsignedRoutine(module);
  const text = new PlainText(module);
  const numbers = new NumberWriter(module, unsigned);
  const [at, end, flag] = [local("i32"), local("i32"), local("i32")];

  const member = (name: keyof typeof NodeField): Expr<"i32"> => i32.load(node, NodeField[name]);
  const item = (buffer: keyof typeof NodeField): Expr<"i32"> => i32.add(member(buffer), i32.shl(row, 2));
  const [from, to] = [0, 4].map((offset) => i32.load(item("offsets"), offset));
  const findSpan = [at.set(i32.add(member("values"), from)), end.set(i32.add(member("values"), to))];
  const time = { out, seconds: i64.load(addressOf("int64", node, row)), nanos: i64.load32S(item("first")) };
  // Every member and element ends with a comma; the container takes the last one back.
  const elements = (routine: Expr<"i32">): Statement => when(i32.ne(from, to), out.set(i32.sub(routine, 1)));
  const numberWriters = NUMBER_KINDS.flatMap((kind) => [
    [kind, numbers.put(kind, locals, addressOf(kind, node, row), local)],
    [`${kind}List`, elements(numbers.listRoutine(kind).call({ out, node: member("first"), from, to }))],
  ]);

  return {
    ...(Object.fromEntries(numberWriters) as Record<NumberKind | `${NumberKind}List`, Statement>),
    nothing: false,
    bool: [flag.set(bitAt(member("values"), row)), putBool(out, flag)],
    timestamp: out.set(timestampRoutine(module).call(time)),
    duration: out.set(durationRoutine(module, unsigned).call(time)),
    date: out.set(dateRoutine(module).call({ out, days: i32.load(item("values")) })),
    text: [findSpan, text.put(false, { out, node, at, end }, end)],
    textCell: [findSpan, text.put(true, { out, node, at, end }, end)],
    name: putName(text, false, unsigned, locals, local),
    nameCell: putName(text, true, unsigned, locals, local),
    bytes: [
      findSpan,
      when(
        i32.and(i32.leU(member("escapes"), GUARDED_CELL), i32.eq(at, end)),
        put(out, '""'),
        out.set(base64Routine(module).call({ out, at, end })),
      ),
    ],
    struct: [
      out.set(write.call({ out, first: member("first"), from: row, to: i32.add(row, 1) })),
      out.set(i32.sub(out, i32.eq(i32.load8U(i32.sub(out, 1)), ascii(",")))),
    ],
    list: elements(write.call({ out, first: member("first"), from, to })),
    sparse: putLinked(module, write, locals, local),
  };
}

/** Writes the name of an enum's number or a oneof's member, or the digits of a number that has none. */
function putName(
  text: PlainText,
  isCell: boolean,
  unsigned: UnsignedRoutine,
  { out, node, row }: ValueLocals,
  local: NewLocal,
): Statement {
  const [number, entry, at, end] = Array.from({ length: 4 }, () => local("i32"));
  const value = local("i64");
  const [table, names] = [i32.load(node, NodeField.first), i32.load(node, NodeField.last)];
  const ifFound = (found: Label): Statement =>
    when(
      i32.ltU(i32.sub(entry, table), i32.sub(names, table)),
      brIf(found, i32.eq(i32.load(entry, NameEntry.number), number)),
    );
  return block((done) => [
    number.set(i32.load(addressOf("int32", node, row))),
    block((found) => [
      // Most enums count up from their first number.
      entry.set(i32.add(table, i32.mul(i32.sub(number, i32.load(table, NameEntry.number)), NAME_ENTRY_BYTES))),
      ifFound(found),
      findName(node, number, entry, local),
      ifFound(found),
      value.set(i64.extendS(number)),
      putSign(out, value, local),
      out.set(unsigned.call({ out, value })),
      br(done),
    ]),
    at.set(i32.add(table, i32.load(entry, NameEntry.start))),
    end.set(i32.add(table, i32.load(entry, NameEntry.end))),
    text.put(isCell, { out, node, at, end }, names),
  ]);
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
