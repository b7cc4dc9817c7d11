import { existsSync } from "node:fs";
import type { Decoder } from "../../decoder/types.ts";
import { findDestination, openSink, writeWhole } from "../write/sink.ts";
import { fingerprint, jobText, readEarlier } from "./fingerprint.ts";
import type { Findings } from "./job.ts";
import type { Session } from "./session.ts";

/** The file of `--first-pass`, through which many processes share the findings of one. */
export function firstPassFile(
  session: Session,
  selected: Decoder | undefined,
): { read(): Findings | undefined; write(findings: Findings): Promise<void> } {
  const file = session.options.firstPass as string;
  const job = fingerprint(session, selected);
  const advice = "Delete it, or give --first-pass another name.";
  return {
    read: () => readEarlier<{ findings: Findings }>(file, job, { file, advice })?.findings,
    async write(findings: Findings): Promise<void> {
      if (existsSync(file)) return;
      // A driver chooses the number of shards by it.
      const inputBytes = session.inputs.reduce((sum, { size }) => sum + (size ?? 0), 0);
      await writeWhole(openSink(findDestination(file), "text"), jobText(job, { findings, inputBytes }));
    },
  };
}
