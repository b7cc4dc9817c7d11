import type { WriteStream } from "node:tty";
import type { Progress } from "../pipeline/options.ts";
import { terminalWidth } from "./terminal.ts";
import { countOf, formatBytes, formatSeconds } from "./units.ts";

const REDRAW_MS = 100;
const BAR_CELLS = 16;

/** One line on a terminal that is drawn over as the work goes on. */
export class ProgressLine {
  readonly #stream: WriteStream;
  #phase: Progress["phase"] | undefined;
  #phaseStarted = performance.now();
  #updated = this.#phaseStarted;
  #drawn = this.#phaseStarted;
  #width = 0;

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  update(progress: Progress): void {
    const now = performance.now();
    if (progress.phase !== this.#phase) [this.#phase, this.#phaseStarted] = [progress.phase, this.#updated];
    this.#updated = now;
    if (now - this.#drawn < REDRAW_MS) return;
    this.#drawn = now;
    const line = describeProgress(progress, (now - this.#phaseStarted) / 1000).slice(
      0,
      terminalWidth(this.#stream) - 1,
    );
    this.#stream.write(`\r${line.padEnd(this.#width)}`);
    this.#width = line.length;
  }

  clear(): void {
    if (this.#width > 0) this.#stream.write(`\r${" ".repeat(this.#width)}\r`);
    this.#width = 0;
  }
}

export function describeProgress({ phase, bytes, totalBytes, rows }: Progress, seconds: number): string {
  const speed = `${formatBytes(bytes / seconds)}/s`;
  const work = phase === "scanning" ? "first pass" : countOf(rows, "row");
  if (totalBytes === null || bytes === 0) return [formatBytes(bytes), speed, work].join("  ");
  const share = Math.min(bytes / totalBytes, 1);
  const bar = "█".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
  const left = `${formatSeconds(seconds / share - seconds)} left`;
  return [`${bar} ${String(Math.floor(share * 100)).padStart(3)}%`, speed, left, work].join("  ");
}
