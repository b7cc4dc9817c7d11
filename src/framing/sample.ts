import { BlockBuilder } from "./block-builder.ts";
import { createFramer } from "./framers.ts";
import { isLines, LineDecoder } from "./line-codecs.ts";
import type { Framing } from "./names.ts";
import type { BlockOptions, FramedSample, Sample } from "./types.ts";
import { unwrap } from "./unwrap.ts";
import { Window } from "./window.ts";

/** Frames the start of an input. Compressed records stay compressed. */
export function frameSample(
  sample: Sample,
  framing: Framing,
  options: Pick<
    BlockOptions,
    "onError" | "confluent" | "skipBytes" | "lenient" | "recordTest" | "zerosAreRecords"
  > = {},
): FramedSample {
  const { onError } = options;
  const { data, complete } = sample;
  const window = Object.assign(new Window({}), { data, end: data.length, ended: complete, isFixed: true });
  const builder = new BlockBuilder({ onError });
  const framer = createFramer(framing, options);
  framer.scan(window, builder);
  const block = unwrap(builder.take({ framing, offset: 0, line: 1 }, data, { offset: window.at }), {
    untilDamage: onError !== "skip",
  });
  const damage = onError === "skip" ? [...block.damage] : block.damage.slice(0, 1);
  const leftOut = new Set(damage.map(({ index }) => index));
  for (const index of block.tombstones ?? []) leftOut.add(index);
  const stop = onError === "skip" ? Infinity : (damage[0]?.index ?? Infinity);
  const sound = (positions: Int32Array): Int32Array =>
    leftOut.size === 0 ? positions : positions.filter((_, index) => index < stop && !leftOut.has(index));
  const { records } = block;
  const last = damage.at(-1);
  if (last?.isCut) window.at = last.offset;
  let partial = last?.isCut || (!complete && stop === Infinity) ? framer.partial(window) : null;
  if (partial && isLines(framing)) {
    const { length } = partial.data;
    const decoder = new LineDecoder(framing, length);
    const isSound = decoder.decode(partial.data, 0, length, true);
    const index = records.starts.length;
    if (!isSound)
      damage.push({ index, kind: "data", reason: decoder.complaint, offset: window.at, length, bytes: partial.data });
    partial = isSound ? { ...partial, data: decoder.output.subarray(0, decoder.length) } : null;
  }
  return {
    records: { data: records.data, starts: sound(records.starts), ends: sound(records.ends) },
    partial,
    damage,
    controlBytes: builder.controlBytes,
  };
}
