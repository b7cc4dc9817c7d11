// What the rest of the library sees of the formats. The formats themselves import `types.ts`, never this file.
import type { FormatName } from "./choices.ts";
import type { Format } from "./types.ts";

export type { FormatName } from "./choices.ts";
export type { Assembler, BatchChecker, BatchEncoder, Format, FormatOptions, Piece, UnfitValue } from "./types.ts";

/** Loads a format, and with it the libraries that only it needs. */
export async function loadFormat(name: FormatName): Promise<Format> {
  switch (name) {
    case "parquet":
      return (await import("./parquet/format.ts")).parquet;
    case "arrow":
      return (await import("./arrow/format.ts")).arrowFile;
    case "arrows":
      return (await import("./arrow/format.ts")).arrowStream;
    case "jsonl":
      return (await import("./text/jsonl.ts")).jsonl;
    case "csv":
      return (await import("./text/csv.ts")).csv;
  }
}
