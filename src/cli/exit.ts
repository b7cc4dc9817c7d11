import { CommanderError } from "commander";
import { type ErrorKind, WirecolError } from "../errors.ts";
import { escapeLines, paint } from "./terminal.ts";

const EXIT_STATUS: Record<ErrorKind, number> = { data: 1, limit: 1, argument: 2, schema: 2 };

/** Makes a reader that has seen enough, as in `wirecol convert ... | head`, no failure. */
export function endQuietlyOnClosedPipe(): void {
  process.stdout.on("error", (error) => {
    reportFailure(error);
    process.exit();
  });
  // With nobody left to tell, the work itself can still finish.
  process.stderr.on("error", () => {});
}

/** Prints an error with no stack trace, unless `WIRECOL_DEBUG` is set, and sets the exit status. */
export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_STATUS.argument;
    return;
  }
  if (isClosedPipe(error)) return;
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  const text = process.env.WIRECOL_DEBUG && stack ? stack : message;
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${escapeLines(text)}\n`);
  process.exitCode = error instanceof WirecolError ? EXIT_STATUS[error.kind] : 1;
}

function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && ((error as NodeJS.ErrnoException).code === "EPIPE" || isClosedPipe(error.cause));
}
