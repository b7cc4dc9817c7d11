export { convert } from "./convert.ts";
export { loadSchema } from "./load-schema.ts";
export type { ConvertOptions, Notice, Progress, ReadOptions, Summary } from "./options.ts";
export { readBatches } from "./read-batches.ts";
