export type { Notice } from "../pipeline/notice.ts";
export type { ConvertOptions, Progress, ReadOptions } from "../pipeline/options.ts";
export { convert } from "./convert.ts";
export { loadSchema } from "./load-schema.ts";
export type { Summary } from "./output/summary.ts";
export { readBatches } from "./read-batches.ts";
