import { WirecolError } from "../../src/errors.ts";

/** The WirecolError that `action` throws. Any other outcome fails the test. */
export function errorOf(action: () => unknown): WirecolError {
  try {
    action();
  } catch (error) {
    if (error instanceof WirecolError) return error;
    throw error;
  }
  throw new Error("Nothing was thrown.");
}
