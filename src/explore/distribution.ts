const BINS = 64;
const SMALL_VALUES = 64;
const SAFE = Number.MAX_SAFE_INTEGER;

export interface Histogram {
  /** Bin `i` counts the values from `start + i * width` up to the next bin. */
  readonly start: number;
  readonly width: number;
  readonly counts: readonly number[];
}

/** A plain array, which is quicker to make than a typed one and lies beside its owner. A tally has thousands. */
function zeros(length: number): number[] {
  return new Array(length).fill(0);
}

/** The exact range and histogram of a stream of numbers, in constant memory. */
export class Distribution {
  /** NaNs and infinities, which are left out of the rest. */
  nonFinite = 0;
  #min = Number.POSITIVE_INFINITY;
  #max = Number.NEGATIVE_INFINITY;
  /** The halves of the least and of the greatest integer that a double would round. */
  readonly #wide = [Number.POSITIVE_INFINITY, 0, Number.NEGATIVE_INFINITY, 0];
  // A bin's width is a power of two and it starts at a multiple of that, so wider bins are sums of narrower ones.
  #width: number;
  #scale = 1;
  #firstBin = Number.NaN;
  #counts = zeros(BINS);
  /** How often `addNatural` has had each small value. Until `settle`, only the first of each is in `#counts`. */
  readonly #small = zeros(SMALL_VALUES);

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

  /** As `add` for an integer from 0 up, and faster for small ones, which are most of what a walk counts. */
  addNatural(value: number): void {
    if (value >= SMALL_VALUES || this.#small[value]++ === 0) this.add(value);
  }

  /** A 64-bit integer: `high` carries the sign, if any. `lowBits` is signed, since an unsigned one would be boxed. */
  addHalves(high: number, lowBits: number): void {
    const low = lowBits >>> 0;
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
    this.settle();
    const first = this.#counts.findIndex((count) => count > 0);
    const used = this.#counts.slice(first, this.#counts.findLastIndex((count) => count > 0) + 1);
    const joined = Math.ceil(used.length / maxBins);
    const counts = Array.from({ length: Math.ceil(used.length / joined) }, (_, bin) =>
      used.slice(bin * joined, (bin + 1) * joined).reduce((sum, count) => sum + count),
    );
    return { start: (this.#firstBin + first) * this.#width, width: this.#width * joined, counts };
  }

  /** Counts what `addNatural` has put off. */
  protected settle(): void {
    for (let value = 0; value < SMALL_VALUES; value++) {
      if (this.#small[value] < 2) continue;
      this.addAgain(value, this.#small[value] - 1);
      this.#small[value] = 1;
    }
  }

  /** Counts more of a value that has been added before. */
  protected addAgain(value: number, times: number): void {
    this.#counts[Math.floor(value * this.#scale) - this.#firstBin] += times;
  }

  /** Moves and joins the bins until they reach `value`, and counts it. */
  #widen(value: number): void {
    const min = Math.min(this.#min, value);
    const max = Math.max(this.#max, value);
    // Bins finer than a double's precision could not be numbered.
    let width = Math.max(this.#width, 2 ** (Math.floor(Math.log2(Math.max(-min, max))) - 50));
    while (Math.floor(max / width) - Math.floor(min / width) >= BINS) width *= 2;
    const firstBin = Math.floor(min / width);
    const counts = zeros(BINS);
    // The clamps matter only where values lie hundreds of powers of ten apart.
    const ratio = Math.max(this.#width / width, 2 ** -60);
    for (let bin = 0; bin < BINS; bin++) {
      const count = this.#counts[bin];
      if (count > 0) counts[Math.max(Math.floor((this.#firstBin + bin) * ratio) - firstBin, 0)] += count;
    }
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
  readonly #byValue = new Map<number, number>();

  constructor() {
    super(true);
  }

  /** Of the first `MAX_VALUES` distinct values. */
  get counts(): ReadonlyMap<number, number> {
    this.settle();
    return this.#byValue;
  }

  override add(value: number): void {
    super.add(value);
    const count = this.#byValue.get(value) ?? 0;
    if (count > 0 || this.#byValue.size < Frequencies.MAX_VALUES) this.#byValue.set(value, count + 1);
  }

  protected override addAgain(value: number, times: number): void {
    super.addAgain(value, times);
    const count = this.#byValue.get(value);
    if (count) this.#byValue.set(value, count + times);
  }
}
