import { WirecolError } from "../errors.ts";

/** Decompresses members or frames that follow one another. After an error it must be reset. */
export interface Codec {
  /** Yields the output in bounded chunks, each valid until the next is asked for. Bad input throws after its output. */
  push(chunk: Uint8Array): Iterable<Uint8Array>;
  /** Throws unless the input so far ends with a whole member. More may be pushed afterwards. */
  finish(): void;
  /** Abandons the member that is being read, if there is one. */
  reset(): void;
}

/** zlib's message for input that is cut off. Every codec uses it, so that Node's zlib needs no special case. */
export const CUT_OFF = "unexpected end of file";

/** The message for a byte that follows a whole member and cannot start another. */
export const TRAILING_BYTES = "trailing bytes";

const BAD_ENDS: ReadonlyMap<string, string> = new Map([
  [CUT_OFF, "is cut off"],
  [TRAILING_BYTES, "is followed by other bytes, such as a line end that was added to it"],
]);

/** Whether an error of `decompress` says that its input ends too early or too late. All output before that is right. */
export function isBadEnd(error: unknown): error is WirecolError {
  return error instanceof WirecolError && error.cause instanceof Error && BAD_ENDS.has(error.cause.message);
}

/** Words what a codec threw. `subject` starts the sentence, as in "The gzip data". */
export function describeCodecError(error: unknown, subject: string): { kind: "data" | "limit"; reason: string } {
  if (error instanceof WirecolError) return { kind: error.kind === "limit" ? "limit" : "data", reason: error.reason };
  const detail = error instanceof Error ? error.message : String(error);
  return { kind: "data", reason: `${subject} ${BAD_ENDS.get(detail) ?? `is corrupt: ${detail}`}.` };
}
