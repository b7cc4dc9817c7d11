import type { ContainerFraming } from "../framing/names.ts";
import type { ContainerOpener } from "./types.ts";

export type ContainerName = ContainerFraming | "column";

/** Each is loaded only when it is met. */
export const CONTAINERS: Readonly<Record<ContainerName, () => Promise<ContainerOpener>>> = {
  column: async () => (await import("./column.ts")).openColumn,
  json: async () => (await import("./json.ts")).openJson,
  mcap: async () => (await import("./mcap.ts")).openMcap,
};

/** The container that the options say every input is. */
export function namedContainer({
  column,
  framing = "",
}: {
  column?: string;
  framing?: string;
}): ContainerName | undefined {
  if (column !== undefined) return "column";
  return Object.hasOwn(CONTAINERS, framing) ? (framing as ContainerName) : undefined;
}
