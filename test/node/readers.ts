/** The four ways to read an input, behind one signature, so that a test can hold them all to one verdict. */
import { readFileSync } from "node:fs";
import { compile, decodeStream } from "../../src/index.ts";
import { convert, loadSchema, readBatches } from "../../src/node/index.ts";
import { longName } from "../../src/pipeline/option-table.ts";
import { runCommand } from "../support/command.ts";
import { chunked } from "../support/frames.ts";
import { parseLines, readLines, rowsOf, workspace } from "./fixtures.ts";

/** Gathers the warnings of a job. */
export function listening() {
  const warnings = [];
  return { warnings, onNotice: ({ level, message }) => level === "warning" && warnings.push(message) };
}

const READERS = {
  async convert(path, options, onNotice) {
    await convert({ ...options, inputs: path, output: `${path}.jsonl`, onNotice });
    return readLines(`${path}.jsonl`);
  },
  readBatches: (path, options, onNotice) => rowsOf(readBatches(path, { ...options, onNotice })),
  decodeStream(path, { schema, message, fields, rows, where, ...options }, onNotice) {
    const decoder = compile({ schema: loadSchema(schema), message, fields, rows, where });
    const onWarning = (message) => onNotice({ level: "warning", message });
    return rowsOf(decodeStream(chunked(readFileSync(path), 100), decoder, { ...options, file: path, onWarning }));
  },
  async command(path, options, onNotice) {
    const flags = Object.entries(options).flatMap(([name, values]) =>
      [values].flat().map((value) => `--${longName(name)}${value === true ? "" : `=${value}`}`),
    );
    const { status, stdout, stderr } = runCommand(["convert", path, "-q", ...flags]);
    if (status !== 0) throw new Error(`Status ${status}. ${stderr}`);
    for (const [, message] of stderr.matchAll(/^warning: (.*)$/gm)) onNotice({ level: "warning", message });
    return parseLines(stdout);
  },
};

/** Each reader by name. It takes the bytes of a file called `data`, and gives its rows or its error's message. */
export const readers = Object.entries(READERS).map(([name, reader]) => [
  name,
  (data, { proto, ...options } = {}) => {
    const { at, event } = workspace({ data, ...(proto && { "event.proto": proto }) });
    const { warnings, onNotice } = listening();
    return reader(at("data"), { ...event, ...options }, onNotice).then(
      (rows) => ({ rows, ids: rows.map(({ id }) => id), warnings }),
      ({ message }) => ({ error: message }),
    );
  },
]);
