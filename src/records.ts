/**
 * Records that lie in one buffer, in order and perhaps with gaps between them (their frames): record `i` is
 * `data[starts[i]]` up to `data[ends[i]]`. This is what framing hands to the decoder.
 */
export interface RecordSpans {
  readonly data: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Records in Arrow's binary layout: record `i` is `data[offsets[i]]` up to `data[offsets[i + 1]]`. */
export interface PackedRecords {
  readonly data: Uint8Array;
  readonly offsets: Int32Array;
}

export type Records = readonly Uint8Array[] | PackedRecords | RecordSpans;
