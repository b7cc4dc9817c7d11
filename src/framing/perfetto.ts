/**
 * A Perfetto trace may have packets that hold nothing but more packets, compressed, which take their place. They are
 * expanded as the trace is read, since the number of each later packet depends on how many they hold.
 */
import type { Compression } from "../compression/codecs.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { WireType } from "../wire/constants.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { ByteList, copyOf } from "./bytes.ts";
import { decompress, loadCodecs } from "./expand.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import type { Block, Damage, DamageCause } from "./types.ts";

/** The tag of `Trace.packet`. */
const PACKET_TAG = 0x0a;
/** The two bytes of the tags of `compressed_packets`, which is field 50, and of `zstd_compressed_packets`, 133. */
const ZLIB_TAG = 0x9203;
const ZSTD_TAG = 0xaa08;

const NOT_PACKETS: DamageCause = { kind: "data", reason: "The compressed packets are not a list of packets." };
const NESTED: DamageCause = { kind: "data", reason: "The compressed packets hold more compressed packets." };
const TOO_LONG: DamageCause = {
  kind: "limit",
  reason: `The trace expands past the limit of ${MAX_RECORD_BYTES} bytes.`,
};

/** Where a packet has its compressed ones. */
interface Payload {
  readonly compression: Compression;
  readonly bytes: Uint8Array;
}

function afterVarint(data: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && data[at] >= 0x80) at++;
  return at + 1;
}

/** Every packet is tested, so this reads no further than its first field that is not a varint. */
function payloadOf(data: Uint8Array, start: number, end: number, isTagged: boolean): Payload | undefined {
  if (isTagged && data[start] !== PACKET_TAG) return undefined;
  let at = isTagged ? afterVarint(data, start + 1, end) : start;
  while (at < end && (data[at] & 7) === WireType.VARINT) at = afterVarint(data, afterVarint(data, at, end), end);
  const tag = at + 1 < end ? (data[at] << 8) | data[at + 1] : 0;
  if (tag !== ZLIB_TAG && tag !== ZSTD_TAG) return undefined;
  const cursor = new FieldCursor(data, at, end);
  if (cursor.parseField() !== Status.OK) return undefined;
  const bytes = data.subarray(cursor.start, cursor.position);
  // A packet that is malformed is left to whoever reads it.
  let status: Status;
  do status = cursor.skipField();
  while (status === Status.OK);
  return status === Status.DONE ? { compression: tag === ZLIB_TAG ? "zlib" : "zstd", bytes } : undefined;
}

/** Appends the packets of a payload, each with its tag and length, and gives the spans of them, or why it cannot. */
function appendPackets(
  output: ByteList,
  { compression, bytes }: Payload,
  isTagged: boolean,
): [number, number][] | DamageCause {
  const before = output.length;
  let cause = decompress(output, bytes, compression, "packet");
  const data = output.view();
  const spans: [number, number][] = [];
  for (const cursor = new FieldCursor(data, before); !cause && cursor.position < data.length; ) {
    const at = cursor.position;
    if (data[at] !== PACKET_TAG || cursor.parseField() !== Status.OK) cause = NOT_PACKETS;
    else if (payloadOf(data, cursor.start, cursor.position, false)) cause = NESTED;
    else spans.push([isTagged ? at : cursor.start, cursor.position]);
  }
  if (cause) output.length = before;
  return cause ?? spans;
}

export class PacketExpander {
  /** How many more packets there have been than the input stores. */
  #extra = 0;
  readonly #isTagged: boolean;
  readonly #blockBytes: number;

  /** `isTagged` says that the records are the top-level fields of a trace, and not the packets alone. */
  constructor(isTagged: boolean, blockBytes: number) {
    [this.#isTagged, this.#blockBytes] = [isTagged, blockBytes];
  }

  /** Gives what counts the packets in a record that comes before the range that is read. */
  async counter(): Promise<(data: Uint8Array, start: number, end: number) => void> {
    await loadCodecs(["zlib", "zstd"]);
    const scratch = new ByteList();
    return (data, start, end) => {
      const payload = payloadOf(data, start, end, this.#isTagged);
      if (!payload) return;
      scratch.length = 0;
      const spans = appendPackets(scratch, payload, this.#isTagged);
      if (Array.isArray(spans)) this.#extra += spans.length - 1;
    };
  }

  /** Takes the blocks in order. Those that it gives end where a stored record does, so reading can go on from there. */
  async *expand(block: Block): AsyncGenerator<Block> {
    const isWhole = block.framing === "message" && !block.elements;
    const payloads = isWhole ? payloadsOfTrace(block) : this.#payloadsOf(block);
    if (payloads.size > 0) await loadCodecs(new Set(Array.from(payloads.values(), ({ compression }) => compression)));
    if (payloads.size > 0) yield* isWhole ? [expandTrace(block, payloads)] : this.#expandPackets(block, payloads);
    else if (this.#extra === 0) yield block;
    else {
      const end = { ...block.end, record: block.end.record + this.#extra };
      yield { ...block, firstRecord: block.firstRecord + this.#extra, end };
    }
  }

  /** By the index of the record. */
  #payloadsOf({ records: { data, starts, ends } }: Block): Map<number, Payload> {
    const payloads = new Map<number, Payload>();
    const isTagged = this.#isTagged;
    for (let index = 0; index < starts.length; index++) {
      const payload = payloadOf(data, starts[index], ends[index], isTagged);
      if (payload) payloads.set(index, payload);
    }
    return payloads;
  }

  *#expandPackets(block: Block, payloads: ReadonlyMap<number, Payload>): Generator<Block> {
    const { data, starts, ends } = block.records;
    const known = new Map(block.damage.map((damage) => [damage.index, damage]));
    const output = new ByteList();
    let { framingBytes, otherBytes = 0 } = block;
    for (let from = 0, to = 0; from < starts.length; from = to) {
      const firstRecord = block.firstRecord + from + this.#extra;
      const own: Record<"starts" | "ends" | "sizes" | "frames", number[]> = {
        starts: [],
        ends: [],
        sizes: [],
        frames: [],
      };
      const damage: Damage[] = [];
      let [recordBytes, emptyBytes] = [0, 0];
      for (; to < starts.length && output.length < this.#blockBytes; to++) {
        const [before, size, frame] = [output.length, ends[to] - starts[to], block.frames[to]];
        const payload = payloads.get(to);
        if (!payload) output.append(data.subarray(starts[to], ends[to]));
        const found = payload && appendPackets(output, payload, this.#isTagged);
        const spans = Array.isArray(found) ? found : [[before, output.length]];
        const lost =
          found && !Array.isArray(found) ? damageOf(found, frame, data.subarray(starts[to], ends[to])) : known.get(to);
        if (lost) damage.push({ ...lost, index: own.starts.length });
        // The packets share out the size of the one that held them.
        for (const [index, [start, end]] of spans.entries()) {
          own.starts.push(start);
          own.ends.push(end);
          own.frames.push(frame);
          own.sizes.push(Math.floor((size + index) / spans.length));
        }
        if (spans.length === 0) emptyBytes += size;
        recordBytes += lost && !lost.inPayload ? lost.length : size;
        this.#extra += spans.length - 1;
      }
      const isLast = to === starts.length;
      const start = from === 0 ? block.start : block.frames[from];
      const offset = isLast ? block.end.offset : block.frames[to];
      // What lies between the records is counted only for the whole block, so each part takes what fills it.
      const between = offset - start - recordBytes;
      const ownFraming = Math.min(framingBytes, between);
      const ownOther = isLast ? otherBytes : between - ownFraming;
      [framingBytes, otherBytes] = [framingBytes - ownFraming, otherBytes - ownOther];
      yield {
        ...block,
        records: { data: output.take(), starts: Int32Array.from(own.starts), ends: Int32Array.from(own.ends) },
        sizes: Int32Array.from(own.sizes),
        frames: Float64Array.from(own.frames),
        firstRecord,
        offset: null,
        start,
        end: { offset, record: firstRecord + own.starts.length },
        framingBytes: ownFraming + emptyBytes,
        otherBytes: ownOther,
        elements: block.elements && { ...block.elements, unknownBytes: isLast ? block.elements.unknownBytes : 0 },
        damage,
      };
    }
  }
}

function damageOf(cause: DamageCause, offset: number, packet: Uint8Array): Damage {
  const bytes = copyOf(packet, 0, MAX_DAMAGE_BYTES);
  return { ...cause, index: 0, inPayload: true, offset, length: packet.length, bytes };
}

/** By the offset of the packet, in a block whose one record is a whole trace. */
function payloadsOfTrace({ records: { data, starts, ends } }: Block): Map<number, Payload> {
  const payloads = new Map<number, Payload>();
  for (const cursor = new FieldCursor(data, starts[0], ends[0]); cursor.skipField() === Status.OK; ) {
    const payload = payloadOf(data, cursor.fieldStart, cursor.position, true);
    if (payload) payloads.set(cursor.fieldStart, payload);
  }
  return payloads;
}

/** The trace is one record, so a bad packet makes all of it bad. */
function expandTrace(block: Block, payloads: ReadonlyMap<number, Payload>): Block {
  const { data, ends } = block.records;
  const output = new ByteList();
  let at = 0;
  for (const [offset, payload] of payloads) {
    output.append(data.subarray(at, offset));
    const cursor = new FieldCursor(data, offset);
    cursor.skipField();
    at = cursor.position;
    const found = appendPackets(output, payload, true);
    const cause = Array.isArray(found) ? output.length + ends[0] - at > MAX_RECORD_BYTES && TOO_LONG : found;
    if (cause)
      return { ...block, damage: [{ ...damageOf(cause, offset, data.subarray(offset, at)), endsInput: true }] };
  }
  output.append(data.subarray(at, ends[0]));
  const records = { starts: Int32Array.of(0), ends: Int32Array.of(output.length), data: output.take() };
  return { ...block, records, sizes: Int32Array.of(ends[0]), offset: null };
}
