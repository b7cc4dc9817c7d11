const BINS = 64;
const SHORT_LENGTHS = 64;
const SAFE = Number.MAX_SAFE_INTEGER;

export interface Histogram {
  /** Bin `i` counts the values from `start + i * width` up to the next bin. */
  readonly start: number;
  readonly width: number;
  readonly counts: readonly number[];
}

/** The exact range and histogram of a stream of numbers, in constant memory. */
export class Distribution {
  /** NaNs and infinities, which are left out of the rest. */
  nonFinite = 0;
  #min = Number.POSITIVE_INFINITY;
  #max = Number.NEGATIVE_INFINITY;
  /** The halves of the least and of the greatest integer that a double would round. */
  readonly #wide = Float64Array.of(Number.POSITIVE_INFINITY, 0, Number.NEGATIVE_INFINITY, 0);
  // A bin's width is a power of two and it starts at a multiple of that, so wider bins are sums of narrower ones.
  #width: number;
  #scale = 1;
  #firstBin = Number.NaN;
  #counts = new Float64Array(BINS);
  /** How often `addLength` has had each short length. All but the first of each are missing from `#counts`. */
  readonly #short = new Float64Array(SHORT_LENGTHS);

  constructor(integers: boolean) {
    this.#width = integers ? 1 : 2 ** -1000;
  }

  add(value: number): void {
    const bin = Math.floor(value * this.#scale) - this.#firstBin;
    if (bin >= 0 && bin < BINS) {
      this.#counts[bin | 0]++;
      if (value < this.#min) this.#min = value;
      if (value > this.#max) this.#max = value;
    } else if (Number.isFinite(value)) this.#widen(value);
    else this.nonFinite++;
  }

  /** As `add`, but faster for short lengths, which are most of what a walk counts. */
  addLength(length: number): void {
    if (length >= SHORT_LENGTHS || this.#short[length]++ === 0) this.add(length);
  }

  /** A 64-bit integer: `high` carries the sign, if any, and `low` is unsigned. */
  addHalves(high: number, low: number): void {
    const value = high * 2 ** 32 + low;
    this.add(value);
    if (value <= SAFE && value >= -SAFE) return;
    const wide = this.#wide;
    if (high < wide[0] || (high === wide[0] && low < wide[1])) {
      wide[0] = high;
      wide[1] = low;
    }
    if (high > wide[2] || (high === wide[2] && low > wide[3])) {
      wide[2] = high;
      wide[3] = low;
    }
  }

  /** The least and the greatest value; bigints where a double would round an integer. */
  get range(): [number | bigint, number | bigint] | null {
    const exact = (value: number, at: number): number | bigint =>
      Math.abs(value) > SAFE && Number.isFinite(this.#wide[at])
        ? (BigInt(this.#wide[at]) << 32n) + BigInt(this.#wide[at + 1])
        : value;
    return this.#min <= this.#max ? [exact(this.#min, 0), exact(this.#max, 2)] : null;
  }

  histogram(maxBins: number): Histogram {
    for (const [length, count] of this.#short.entries()) {
      if (count < 2) continue;
      this.#counts[Math.floor(length * this.#scale) - this.#firstBin] += count - 1;
      this.#short[length] = 1;
    }
    const first = this.#counts.findIndex((count) => count > 0);
    const used = this.#counts.slice(first, this.#counts.findLastIndex((count) => count > 0) + 1);
    const joined = Math.ceil(used.length / maxBins);
    const counts = Array.from({ length: Math.ceil(used.length / joined) }, (_, bin) =>
      used.subarray(bin * joined, (bin + 1) * joined).reduce((sum, count) => sum + count),
    );
    return { start: (this.#firstBin + first) * this.#width, width: this.#width * joined, counts };
  }

  /** Moves and joins the bins until they reach `value`, and counts it. */
  #widen(value: number): void {
    const min = Math.min(this.#min, value);
    const max = Math.max(this.#max, value);
    // Bins finer than a double's precision could not be numbered.
    let width = Math.max(this.#width, 2 ** (Math.floor(Math.log2(Math.max(-min, max))) - 50));
    while (Math.floor(max / width) - Math.floor(min / width) >= BINS) width *= 2;
    const firstBin = Math.floor(min / width);
    const counts = new Float64Array(BINS);
    // The clamps matter only where values lie hundreds of powers of ten apart.
    const ratio = Math.max(this.#width / width, 2 ** -60);
    this.#counts.forEach((count, bin) => {
      if (count > 0) counts[Math.max(Math.floor((this.#firstBin + bin) * ratio) - firstBin, 0)] += count;
    });
    counts[Math.floor(value / width) - firstBin]++;
    this.#counts = counts;
    this.#width = width;
    this.#scale = 1 / width;
    this.#firstBin = firstBin;
    this.#min = min;
    this.#max = max;
  }
}

/** Also counts each value, for enums and bools. */
export class Frequencies extends Distribution {
  static readonly MAX_VALUES = 1024;
  /** Of the first `MAX_VALUES` distinct values. */
  readonly counts = new Map<number, number>();

  constructor() {
    super(true);
  }

  override add(value: number): void {
    super.add(value);
    const count = this.counts.get(value) ?? 0;
    if (count > 0 || this.counts.size < Frequencies.MAX_VALUES) this.counts.set(value, count + 1);
  }
}
