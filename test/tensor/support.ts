import { expect } from "vitest";
import { WirecolError } from "../../src/errors.ts";

export const hex = (text) => Uint8Array.from(Buffer.from(text.replaceAll(" ", ""), "hex"));

export function errorOf(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof WirecolError) return error;
    throw error;
  }
  return expect.unreachable("Nothing was thrown.");
}

/** A tensor's elements as an array, with strings as text or in another encoding. */
export function listOf({ dtype, data, offsets }, encoding = "utf8") {
  if (dtype !== "string") return [...data];
  return Array.from(offsets.slice(1), (end, index) =>
    Buffer.from(data.subarray(offsets[index], end)).toString(encoding),
  );
}
