import { WirecolError } from "../errors.ts";
import { MAX_SCHEMA_BYTES, MAX_SCHEMA_DECLARATIONS } from "../limits.ts";

/** What the files of one schema have used of its size limits. */
export class Budget {
  #bytes = 0;
  #declarations = 0;

  /** Throws if this many more bytes would pass the limit. */
  checkBytes(count: number, file: string | undefined): void {
    if (this.#bytes + count <= MAX_SCHEMA_BYTES) return;
    throw new WirecolError("limit", `The schema is larger than the limit of ${MAX_SCHEMA_BYTES / 2 ** 20} MiB.`, {
      file,
    });
  }

  spendBytes(count: number, file: string | undefined): void {
    this.checkBytes(count, file);
    this.#bytes += count;
  }

  spendDeclaration(file: string | undefined): void {
    if (++this.#declarations <= MAX_SCHEMA_DECLARATIONS) return;
    throw new WirecolError("limit", `The schema has more than the limit of ${MAX_SCHEMA_DECLARATIONS} declarations.`, {
      file,
    });
  }
}
