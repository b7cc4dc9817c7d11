/** Which checks of the input a job's options leave on. Every reader of records asks here, so they give one verdict. */
import type { Job } from "./job.ts";
import type { JobOptions } from "./options.ts";

export const PERFETTO_TRACE = "perfetto.protos.Trace";

export function checksWireTypes({ allowUnknown, lenient }: JobOptions): boolean {
  return !allowUnknown && !lenient;
}

/** An input that cannot be read is one reject, unless there is nothing else to read. */
export function skipsInputs(job: Job): boolean {
  return job.options.onError === "skip" && hasSeveralFiles(job);
}

export function hasSeveralFiles({ inputs, inArchive = false }: Job): boolean {
  return inputs.length > 1 || inArchive;
}

/** Whether the type is Perfetto's trace or packet, with compressed packets to expand. Release 0.1.0 expanded none. */
export function expandsPackets(typeName: string | undefined, { lenient }: JobOptions): boolean {
  return !lenient && (typeName === PERFETTO_TRACE || typeName === `${PERFETTO_TRACE}Packet`);
}

export function conditionsOf({ where = [] }: Pick<JobOptions, "where">): string[] {
  return [where].flat();
}

export function hasFilter(options: Pick<JobOptions, "where">): boolean {
  return conditionsOf(options).length > 0;
}
