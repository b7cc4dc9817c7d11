/** Keeps the list of the distinct unknown fields of a batch, and refuses selected fields of a wrong wire type. */
import type { I32, Local, Statement } from "../../wasm/code.ts";
import { block, brIf, forRange, ret, when } from "../../wasm/control.ts";
import type { Func, ModuleBuilder } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { Fault } from "../../wire/fault.ts";
import {
  global,
  IMAGE_ADDRESS,
  MAX_UNKNOWN_ENTRIES,
  MESSAGE_INFO,
  scaled,
  UNKNOWN_ENTRY,
  UNKNOWN_ENTRY_BYTES,
  UNKNOWN_INDEX_ADDRESS,
  UNKNOWN_INDEX_BITS,
  UNKNOWN_LIST_ADDRESS,
  UnknownPolicy,
  Word,
} from "../memory-map.ts";
import { NodeRecord } from "../node-record.ts";
import { fail, type RuntimeFunctions } from "./interface.ts";

/** A field that the code for `message`, the address of its `MESSAGE_INFO`, had no handler for. */
type UnknownTag = Record<"message" | "tag", Local<"i32">>;

/** Emits the code for an unknown field that starts at `field`. It may return 0 from the function after a fault. */
export type UnknownHandler = (unknown: UnknownTag, position: Local<"i32">, field: I32) => Statement;

/** 2 ** 32 over the golden ratio, which spreads consecutive keys evenly. */
const FIBONACCI = 0x9e3779b1;

function entryWord(position: I32, name: keyof typeof UNKNOWN_ENTRY): Word {
  return new Word(scaled(position, UNKNOWN_ENTRY_BYTES), UNKNOWN_LIST_ADDRESS + UNKNOWN_ENTRY[name]);
}

function isAt({ message, tag }: UnknownTag, position: I32): I32 {
  return i32.and(i32.eq(entryWord(position, "message").get(), message), i32.eq(entryWord(position, "tag").get(), tag));
}

function hashOf({ message, tag }: UnknownTag): I32 {
  return i32.shrU(i32.mul(i32.add(i32.shl(message, 8), tag), FIBONACCI), 32 - UNKNOWN_INDEX_BITS);
}

/**
 * Runs `otherwise` unless the index leads to this field in the list. The index is only a hint that the list confirms,
 * so it is never cleared: shortening the list is enough to forget a field.
 */
function unlessListed(unknown: UnknownTag, position: Local<"i32">, otherwise: Statement): Statement {
  return block((done) => [
    brIf(done, i32.eq(global("unknownPolicy").get(), UnknownPolicy.COUNT)),
    position.set(i32.load8U(hashOf(unknown), UNKNOWN_INDEX_ADDRESS)),
    brIf(done, i32.and(i32.ltU(position, global("unknownCount").get()), isAt(unknown, position))),
    otherwise,
  ]);
}

function defineAdd(module: ModuleBuilder): Func<{ message: "i32"; tag: "i32" }, "void"> {
  return module.func("addUnknown", { message: "i32", tag: "i32" }, "void", (unknown, local) => {
    const position = local("i32");
    const count = global("unknownCount");
    return [
      when(i32.eq(count.get(), MAX_UNKNOWN_ENTRIES), ret()),
      block((found) => [
        forRange(position, 0, count.get(), 1, brIf(found, isAt(unknown, position))),
        [entryWord(position, "message").set(unknown.message), entryWord(position, "tag").set(unknown.tag)],
        [entryWord(position, "records").set(new NodeRecord(0, IMAGE_ADDRESS).get("count")), count.add(1)],
      ]),
      i32.store8(hashOf(unknown), position, UNKNOWN_INDEX_ADDRESS),
    ];
  });
}

/** Only a field that passed the strict check is listed, so the check runs once for each distinct tag. */
export function defineUnknown(module: ModuleBuilder, runtime: RuntimeFunctions): UnknownHandler {
  const add = defineAdd(module);
  runtime.noteUndeclared.define((unknown, local) => unlessListed(unknown, local("i32"), add.call(unknown)));

  return (unknown, position, field) => {
    const { message, tag } = unknown;
    const isSelected = runtime.isDeclared.call({
      value: i32.shrU(tag, 3),
      numbers: i32.add(message, MESSAGE_INFO.selected),
      count: i32.load(message, MESSAGE_INFO.count),
    });
    const refuse = [global("faultMessage").set(message), global("faultTag").set(tag), fail(Fault.WIRE_TYPE, field)];
    return unlessListed(unknown, position, [
      when(i32.eq(global("unknownPolicy").get(), UnknownPolicy.STRICT), when(isSelected, refuse)),
      add.call(unknown),
    ]);
  };
}
