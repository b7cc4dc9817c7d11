/** The rare forms of tags and lengths, and passing over fields with no schema. */
import { MAX_DEPTH } from "../../limits.ts";
import { type I32, Label, type Local, type Statement } from "../../wasm/code.ts";
import { br, brIf, brTable, increment, loop, ret, sections, select, when } from "../../wasm/control.ts";
import type { NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { Fault } from "../../wire/fault.ts";
import { global, MESSAGE_INFO } from "../memory-map.ts";
import { readShortLength, readVarint64, skipVarint, type VarintSource, varintTemporaries } from "../varint.ts";
import { fail, type Runtime, type RuntimeFunctions } from "./interface.ts";
import type { UnknownHandler } from "./unknown.ts";

const MAX_TAG_BYTES = 5;
const MAX_LENGTH = 2 ** 31 - 1;

/** Reads the length at `source` in any form, and leaves with `tooLong` unless that many bytes come before `end`. */
export function readLength(
  runtime: Runtime,
  source: VarintSource,
  length: Local<"i32">,
  end: I32,
  tooLong: Statement,
): Statement {
  const { address, offset, next, word } = source;
  return [
    readShortLength(source, length, [
      word.set(runtime.longLength.call({ pos: i32.add(address, offset) })),
      [length.set(i32.wrap(word)), next.set(i32.wrap(i64.shrU(word, 32)))],
    ]),
    // Signed, because the length itself may have ended past the end.
    when(i32.gtS(length, i32.sub(end, next)), tooLong),
  ];
}

/** The bytes that a 32-bit value takes as a varint with no padding. */
export function varintSize(value: I32): I32 {
  return i32.divU(i32.sub(38, i32.clz(i32.or(value, 1))), 7);
}

export function defineSkipping(runtime: RuntimeFunctions, onUnknown: UnknownHandler): void {
  const at = (local: NewLocal, address: Local<"i32">, next: Local<"i32">, onTooLong: Statement): VarintSource => ({
    ...varintTemporaries(local),
    ...{ address, offset: 0, next, onTooLong },
  });

  runtime.longTag.define(({ pos }, local) => {
    const [tag, next] = [local("i64"), local("i32")];
    return [
      global("tagPadding").set(0),
      readVarint64(at(local, pos, next, ret(0)), tag),
      when(i32.or(i32.gtU(i32.sub(next, pos), MAX_TAG_BYTES), i64.gtU(tag, 0xffffffffn)), ret(0)),
      global("tagPadding").set(i32.sub(i32.sub(next, pos), varintSize(i32.wrap(tag)))),
      ret(i32.wrap(tag)),
    ];
  });

  runtime.longLength.define(({ pos }, local) => {
    const length = local("i64");
    const result = (value: Local<"i64"> | number): Statement => ret(i64.or(i64.shl(i64.extendU(pos), 32), value));
    return [
      readVarint64(at(local, pos, pos, result(MAX_LENGTH)), length),
      length.set(select("i64", i64.gtU(length, MAX_LENGTH), MAX_LENGTH, length)),
      result(length),
    ];
  });

  /**
   * Passes over the field at `pos`, whose start is kept in `field`. `onEndTag` must leave; it runs with `pos` after an
   * end-group tag.
   */
  const skipOne = (
    local: NewLocal,
    { pos, end, depth, field, tag }: Record<"pos" | "end" | "depth" | "field" | "tag", Local<"i32">>,
    onEndTag: Statement,
  ): Statement => {
    const [varint, fixed64, delimited, group, endTag, fixed32, invalid, done] = Array.from(
      { length: 8 },
      () => new Label(),
    );
    const source = at(local, pos, pos, fail(Fault.LONG_VARINT, field));
    const length = local("i32");
    const readTag = when(
      i32.ltU(tag.tee(i32.load8U(pos)), 0x80),
      increment(pos),
      when(
        i32.ltU(length.tee(i32.load8U(pos, 1)), 0x80),
        [tag.set(i32.or(i32.and(tag, 0x7f), i32.shl(length, 7))), increment(pos, 2)],
        [tag.set(runtime.longTag.call({ pos })), increment(pos, i32.add(varintSize(tag), global("tagPadding").get()))],
      ),
    );
    const contents = { field, pos, end, endTag: i32.add(tag, 1), depth: i32.add(depth, 1) };
    return sections(
      [
        [field.set(pos), readTag, when(i32.gtU(pos, end), fail(Fault.TRUNCATED, field))],
        brIf(invalid, i32.ltU(tag, 8)),
        brTable(i32.and(tag, 7), [varint, fixed64, delimited, group, endTag, fixed32], invalid),
      ],
      [
        [varint, [skipVarint(source), br(done)]],
        [fixed64, [increment(pos, 8), br(done)]],
        [
          delimited,
          [readLength(runtime, source, length, end, fail(Fault.TRUNCATED, field)), increment(pos, length), br(done)],
        ],
        [group, [brIf(done, pos.tee(runtime.skipGroup.call(contents))), ret(0)]],
        [endTag, onEndTag],
        [invalid, fail(Fault.BAD_TAG, field)],
        [fixed32, increment(pos, 4)],
        [done, when(i32.gtU(pos, end), fail(Fault.TRUNCATED, field))],
      ],
    );
  };

  // Unknown fields often come together. One call skips on for as long as the next byte cannot start a declared tag.
  runtime.skipUnknown.define(({ message, ...params }, local) => {
    const { pos, end } = params;
    const [field, tag] = [local("i32"), local("i32")];
    const mayBeDeclared = i32.and(i32.shrU(i32.load(message, MESSAGE_INFO.tagStarts), i32.shrU(i32.load8U(pos), 3)), 1);
    return [
      loop((again) => [
        skipOne(local, { ...params, field, tag }, fail(Fault.BAD_GROUP, field)),
        onUnknown({ message, tag }, local("i32"), field),
        when(i32.ltU(pos, end), brIf(again, i32.eqz(mayBeDeclared))),
      ]),
      ret(pos),
    ];
  });

  runtime.skipGroup.define(({ field: group, pos, end, endTag, depth }, local) => {
    const [field, tag] = [local("i32"), local("i32")];
    return [
      when(i32.gtS(depth, MAX_DEPTH), fail(Fault.DEPTH, group)),
      loop((again) => [
        when(i32.geU(pos, end), fail(Fault.BAD_GROUP, group)),
        skipOne(local, { pos, end, depth, field, tag }, [
          when(i32.ne(tag, endTag), fail(Fault.BAD_GROUP, field)),
          [global("groupEnd").set(field), ret(pos)],
        ]),
        br(again),
      ]),
    ];
  });
}
