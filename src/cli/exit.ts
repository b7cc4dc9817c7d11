import { CommanderError } from "commander";
import { type ErrorKind, WirecolError, withPlace } from "../errors.ts";
import { withFlags } from "./flags.ts";
import { escapeLines, paint } from "./terminal.ts";

const EXIT_STATUS: Record<ErrorKind, number> = { data: 1, limit: 1, argument: 2, schema: 2 };

/** Whoever writes learns of a failure through the write itself. With nobody left to tell, the work can still finish. */
export function ignoreStreamErrors(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
}

/** Prints an error with no stack trace, unless `WIRECOL_DEBUG` is set, and sets the exit status. */
export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_STATUS.argument;
    return;
  }
  // A reader that has seen enough, as in `wirecol convert ... | head`, is no failure.
  if (isClosedPipe(error)) return;
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  const worded = error instanceof WirecolError ? withPlace(error.place, withFlags(error)) : message;
  const text = process.env.WIRECOL_DEBUG && stack ? `${worded}\n${stack}` : worded;
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${escapeLines(text)}\n`);
  process.exitCode = error instanceof WirecolError ? EXIT_STATUS[error.kind] : 1;
}

export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && ((error as NodeJS.ErrnoException).code === "EPIPE" || isClosedPipe(error.cause));
}
