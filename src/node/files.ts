import { getSystemErrorMap } from "node:util";
import { WirecolError } from "../errors.ts";

/** Codes that say the path was a poor choice, and not that the device failed or ran out. */
const ARGUMENT_CODES = new Set(["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EPERM", "EROFS", "ELOOP", "ENAMETOOLONG"]);

/** Restates an error of the operating system as ours, naming the file as the user knows it. */
export function fileError(error: unknown, action: "read" | "write", file: string): unknown {
  const { code, errno } = error as NodeJS.ErrnoException;
  if (code === undefined || errno === undefined) return error;
  const reason = getSystemErrorMap().get(errno)?.[1] ?? code;
  const kind = ARGUMENT_CODES.has(code) ? "argument" : "limit";
  return new WirecolError(kind, `Cannot ${action} it: ${reason}.`, { file }, { cause: error });
}

/** Runs a file operation, restating its failure with {@link fileError}. */
export function attempt<Result>(action: "read" | "write", file: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw fileError(error, action, file);
  }
}
