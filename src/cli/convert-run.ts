import { setFlagsFromString } from "node:v8";
import { WirecolError } from "../errors.ts";
import { convertWith } from "../node/convert.ts";
import type { Notice } from "../pipeline/notice.ts";
import type { ConvertFlags } from "./command-flags.ts";
import { isClosedPipe } from "./exit.ts";
import { ProgressLine } from "./progress.ts";
import { summaryText } from "./summary-text.ts";
import { note, printNotice, warn } from "./terminal.ts";

const STANDARD_OUTPUT = /^(-|\/dev\/stdout)$/;

export async function run(inputs: string[], { quiet, ...options }: ConvertFlags): Promise<void> {
  // Rows that go to the terminal are their own sign of progress.
  const showsRows = process.stdout.isTTY && STANDARD_OUTPUT.test(options.output ?? "-");
  const progress = process.stderr.isTTY && !quiet && !showsRows ? new ProgressLine(process.stderr) : undefined;
  const onNotice = (notice: Notice): void => {
    progress?.clear();
    if (!quiet || notice.level === "warning") printNotice(notice);
  };
  const summary = await convertWith(() => tuneV8(options), {
    ...options,
    inputs,
    onNotice,
    onProgress: progress && ((state) => progress.update(state)),
  })
    .catch((error: unknown) => {
      // A reader that has seen enough rows ends the job quietly. One that has seen enough rejects leaves it undone.
      const isRejects =
        error instanceof WirecolError &&
        error.file === (options.rejects === "-" ? "(standard output)" : options.rejects);
      throw isRejects && isClosedPipe(error) ? new WirecolError(error.kind, error.reason, error.place) : error;
    })
    .finally(() => progress?.clear());
  if (options.explain || options.schemaOnly) return;
  if (!quiet) note(summaryText(summary, options));
  else if (summary.rejected > 0) warn(summaryText(summary, options));
}

/** Once a flag has changed, V8 refuses Node's precompiled code, and a worker takes twice as long to start. So this waits. */
function tuneV8(options: ConvertFlags): void {
  // V8 counts buffers against the heap's room to grow. With a heap this small it would collect all of it every few
  // blocks, which takes a fifth of the processor time, on the core that a worker needs. With `rows`, buffers that only
  // a collection frees would pile up instead.
  if (options.rows === undefined) setFlagsFromString("--heap-growing-percent=400");
  // By default V8 optimizes hundreds of the Parquet library's functions that hardly run, also on a core that a worker needs.
  if (options.threads !== 1) setFlagsFromString("--wasm-tiering-budget=30000000");
  // Node 20 has no quick optimizer, and its slow one would spend up to a third of a job on code that runs only at the start.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
}
