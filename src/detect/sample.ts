import type { Sample } from "../framing/types.ts";

export function startOf({ data, complete }: Sample, length: number): Sample {
  return { data: data.subarray(0, length), complete: complete && data.length <= length };
}
