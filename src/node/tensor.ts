/** `wirecol/tensor` in Node, where `descriptorSource` can also be a file. */
import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { WirecolError } from "../errors.ts";
import type { Schema } from "../schema/schema.ts";
import * as tensor from "../tensor/index.ts";
import { RecentCache } from "../tensor/recent-cache.ts";
import type { SelectionOptions } from "../tensor/selection.ts";
import { isFileSource, loadSet } from "../tensor/sources.ts";

export * from "../tensor/index.ts";

export const decodeProto: typeof tensor.decodeProto = (options) => tensor.decodeProto(withFileLoaded(options));
export const encodeProto: typeof tensor.encodeProto = (options) => tensor.encodeProto(withFileLoaded(options));
export const inferShapes: typeof tensor.inferShapes = (options) => tensor.inferShapes(withFileLoaded(options));

const files = new RecentCache<Schema>();

function withFileLoaded<T extends SelectionOptions>(options: T): T {
  const source = options?.descriptorSource;
  return isFileSource(source) ? { ...options, descriptorSource: loadFile(source) } : options;
}

function loadFile(source: string | URL): Schema {
  const file = String(source);
  try {
    const path = source instanceof URL || source.startsWith("file://") ? fileURLToPath(source) : source;
    const { dev, ino, size, ctimeMs } = statSync(path);
    return files.get([path, dev, ino, size, ctimeMs].join(), () => loadSet(readFileSync(path)));
  } catch (cause) {
    if (cause instanceof WirecolError) throw new WirecolError(cause.kind, cause.reason, { ...cause.place, file });
    throw new WirecolError(
      "argument",
      `Cannot read descriptorSource: ${(cause as Error).message}.`,
      { file },
      { cause },
    );
  }
}
