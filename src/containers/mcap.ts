/** MCAP, the log format of robotics (https://mcap.dev/spec): messages on topics, with their schemas. */
import { createCRC32, type IHasher } from "hash-wasm";
import { WirecolError } from "../errors.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ReaderInput } from "../tables/types.ts";
import { Catalog } from "./mcap/catalog.ts";
import { MESSAGE_LAYOUT } from "./mcap/message-run.ts";
import { Scan } from "./mcap/scan.ts";
import { readSummary } from "./mcap/summary.ts";
import type { Container, ContainerOptions, Content, RecordRun } from "./types.ts";

/** No channel has this type, so a scan for it only counts. */
const NO_TYPE = "\0";

export async function openMcap(input: ReaderInput, { type, blockBytes }: ContainerOptions): Promise<Container> {
  const { bytes } = input;

  async function* runs(columns: readonly number[] = []): AsyncGenerator<RecordRun> {
    const [catalog, hashers] = [new Catalog(type?.message.typeName), await createHashers()];
    // Only a plain file has its summary at hand.
    const recover = async (): Promise<void> => {
      if (bytes.size !== undefined && !bytes.compression)
        await readSummary(await input.seekable(), catalog, hashers[1]);
    };
    for await (const run of new Scan(bytes, { catalog, hashers, recover, runBytes: blockBytes }).runs()) {
      yield run.finish(columns);
    }
  }
  return { carried: MESSAGE_LAYOUT, contents: () => listContents(input), describe: () => "MCAP", runs };
}

/** From the summary, or else from all of the file. */
async function listContents(input: ReaderInput): Promise<Content[]> {
  const [file, hashers] = [await input.seekable(), await createHashers()];
  const catalog = new Catalog(NO_TYPE);
  await readSummary(file, catalog, hashers[0]);
  if (!catalog.isCounted) {
    for (const channel of catalog.channels.values()) channel.messages = 0;
    const bytes = new SourceStream(file.open(0), {});
    try {
      // The pass that reads the rows reports the damage, unless that leaves no type to read them by.
      let fault: string | undefined;
      for await (const run of new Scan(bytes, { catalog, hashers, runBytes: 2 ** 20 }).runs()) {
        fault ??= run.finish([]).bad[0]?.reason;
      }
      if (fault && catalog.channels.size === 0) throw new WirecolError("data", fault);
    } finally {
      await bytes.close();
    }
  }
  return catalog.contents(input.bytes.file);
}

function createHashers(): Promise<[IHasher, IHasher]> {
  return Promise.all([createCRC32(), createCRC32()]);
}
