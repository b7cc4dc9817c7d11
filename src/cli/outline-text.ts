import type { WireRecord } from "../explore/fault.ts";
import type { OutlineField, OutlineLine } from "../explore/outline.ts";
import { escapeText, paint, type Style } from "./terminal.ts";
import { cell, clip, clipStart, widthOf } from "./text-layout.ts";
import { countOf, formatBytes, formatCount } from "./units.ts";

type Segment = readonly [text: string, style?: Style];

/** Spells outlines, with offsets down the left. */
export class OutlineText {
  readonly #offsetWidth: number;
  readonly #width: number;

  constructor(largestOffset: number, width: number) {
    this.#offsetWidth = Math.max(String(largestOffset).length, "offset".length);
    this.#width = width;
  }

  heading(): string {
    return paint("bold", `${cell("offset", this.#offsetWidth, "right")}  field`);
  }

  record({ index, start, end, shift }: WireRecord): string {
    return this.#line(shift + start, 0, [
      [`record ${index}`, "bold"],
      [formatBytes(end - start), "dim"],
    ]);
  }

  line(line: OutlineLine, indent: number): string {
    const depth = line.depth + indent;
    switch (line.kind) {
      case "field":
        return this.#line(line.offset, depth, fieldParts(line));
      case "more":
        return this.#line(null, depth, [
          [`… ${formatCount(line.count)} more of ${line.name ?? `field ${line.number}`}`, "dim"],
        ]);
      case "skipped":
        return this.#line(null, depth, [[`… ${countOf(line.count, "earlier field")}`, "dim"]]);
      case "fault":
        return [
          this.#line(line.offset, depth, [[`✗ ${line.reason}`, "red"]]),
          this.#line(null, depth, [[`  ${line.bytes}`, "red"]]),
        ].join("\n");
    }
  }

  #line(offset: number | null, depth: number, parts: readonly Segment[]): string {
    const guide = clipStart("│ ".repeat(depth), Math.floor(this.#width / 2));
    let room = this.#width - this.#offsetWidth - 2 - guide.length;
    const shown = parts.flatMap(([text, style]) => {
      const fitted = room > 1 ? clip(escapeText(text), room) : "";
      room -= widthOf(fitted) + 1;
      return fitted ? [style ? paint(style, fitted) : fitted] : [];
    });
    return paint("dim", `${String(offset ?? "").padStart(this.#offsetWidth)}  ${guide}`) + shown.join(" ");
  }
}

function fieldParts({ number, name, unknown, type, length, count, value, time }: OutlineField): Segment[] {
  const isQuoted = value?.startsWith('"');
  const size = length !== undefined && count === undefined && !isQuoted ? formatBytes(length) : "";
  // Beside a name, the value says enough.
  const typeText = name && (value !== undefined || type === "message") ? "" : type;
  return [
    [String(number), unknown ? "yellow" : "cyan"],
    unknown ? ["(unknown)", "yellow"] : [name ?? "", "bold"],
    [count === undefined ? typeText : `${type}[${formatCount(count)}]`, "dim"],
    [size, "dim"],
    [value ?? "", isQuoted ? "green" : undefined],
    [time ? `~${time}` : "", "dim"],
  ];
}
