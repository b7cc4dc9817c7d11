/** The memory of the module that scans a leaf: its results, the tables of its sample, and then the leaf itself. */

/** A sample is made of runs of neighbouring values, each as long as a miniblock of deltas. */
export const RUN = 32;
export const MAX_RUNS = 128;
const MAX_SAMPLE = MAX_RUNS * RUN;

/** The least and the greatest value: for numbers their bits, at the top of 8 bytes, and for strings their rows. */
export const MIN_AT = 0;
export const MAX_AT = 8;

/** The words that `tally` leaves. */
export const TALLY_AT = 16;
export const TallyWord = {
  /** Four words: one that is never read, then how many distinct values were seen in one run, in two, and in more. */
  BY_RUNS: 0,
  /** The bytes of the distinct values. */
  BYTES: 4,
  /** The values in groups of indexes that are not all equal. */
  PACKED: 5,
} as const;
export const TALLY_WORDS = 6;

/** For each sampled value, a hash and then its size, in a word each. */
export const SAMPLE_AT = 64;
export const SAMPLED_BYTES = 8;

/** A hash table at most half full. A slot has a hash, 1 more than the last run that had it, and the number of such runs. */
export const TABLE_AT = SAMPLE_AT + MAX_SAMPLE * SAMPLED_BYTES;
export const Slot = { HASH: 0, LAST_RUN: 4, RUNS: 5 } as const;
export const SLOT_BYTES = 8;

export const LEAF_AT = TABLE_AT + 2 * MAX_SAMPLE * SLOT_BYTES;
/** Loads may run this far past the end of the leaf. */
export const SPARE_BYTES = 16;
