import { BlockBuilder } from "./block-builder.ts";
import { createFramer } from "./framers.ts";
import { isLines, LineDecoder } from "./line-codecs.ts";
import type { BlockOptions, FramedSample, Framing, Sample } from "./types.ts";
import { unwrap } from "./unwrap.ts";
import { Window } from "./window.ts";

/** Frames the start of an input. Compressed gRPC messages stay compressed. */
export function frameSample(
  sample: Sample,
  framing: Framing,
  options: Pick<BlockOptions, "onError" | "confluent" | "isRecord"> = {},
): FramedSample {
  const { onError, confluent, isRecord } = options;
  const { data, complete } = sample;
  const window = Object.assign(new Window({}), { data, end: data.length, ended: complete });
  const builder = new BlockBuilder({ onError });
  const framer = createFramer(framing, { onError, confluent, isRecord });
  framer.scan(window, builder);
  const block = unwrap(builder.take({ framing, offset: 0, line: 1 }, data, { offset: window.at }));
  const damage = onError === "skip" ? [...block.damage] : block.damage.slice(0, 1);
  const damaged = new Set(damage.map(({ index }) => index));
  const stop = onError === "skip" ? Infinity : (damage[0]?.index ?? Infinity);
  const sound = (positions: Int32Array): Int32Array =>
    damage.length === 0 ? positions : positions.filter((_, index) => index < stop && !damaged.has(index));
  const { records } = block;
  let partial = complete || stop < Infinity ? null : framer.partial(window);
  if (partial && isLines(framing)) {
    const decoder = new LineDecoder(framing, partial.length);
    const { length } = partial;
    if (decoder.decode(partial, 0, length, true)) partial = decoder.output.subarray(0, decoder.length);
    else {
      damage.push({
        index: records.starts.length,
        kind: "data",
        reason: decoder.fault,
        offset: window.at,
        length,
        bytes: partial,
      });
      partial = null;
    }
  }
  return { records: { data: records.data, starts: sound(records.starts), ends: sound(records.ends) }, partial, damage };
}
