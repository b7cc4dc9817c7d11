import type { Decoder } from "../../decoder/types.ts";
import { openBytes } from "../../framing/open.ts";
import { openInput, readContext } from "../../stream/input.ts";
import type { InputOptions, Input as Opened } from "../../stream/types.ts";
import type { InputFile } from "../list-inputs.ts";
import { allocate } from "../memory.ts";
import { decompressors } from "../zlib.ts";
import { holdsMiddle, type Share } from "./shard.ts";
import { FileReader, PipeReader, spool } from "./source.ts";

/** Up to this size, a message whose rows need its other fields is held in memory and not read twice. */
const MAX_HELD_BYTES = 4 * 2 ** 20;

export interface OpenShare {
  readonly opened: Opened;
  /** Its `position` counts the stored bytes that have been read. */
  readonly reader: FileReader | PipeReader;
}

export type ShareOptions = InputOptions & { readonly signal: AbortSignal; readonly blockBytes: number };

/** Opens a share for reading its blocks. `undefined` says that it is part of an archive that another shard reads. */
export async function openShare(
  input: InputFile,
  share: Share,
  decoder: Decoder,
  settings: ShareOptions,
): Promise<OpenShare | undefined> {
  let { start, end } = share;
  if ((start > 0 || end < Infinity) && (await isCompressed(input))) {
    if (!holdsMiddle(share, input)) return undefined;
    [start, end] = [0, Infinity];
  }
  start = Math.max(start, share.resumeAt ?? 0);
  const range = start > 0 || end < Infinity ? { start, end } : undefined;
  // A small file gets a small block, with room for it to be compressed.
  const blockBytes = Math.min(settings.blockBytes, 4096 + 8 * (input.size ?? Infinity));
  const options = { ...settings, file: input.name, blockBytes, decompressors, allocate };

  const reader = input.size === null ? new PipeReader(input, settings.signal) : new FileReader(input);
  const opened = await openInput(reader, decoder, { ...options, range });
  const isSmall = !range && !opened.compression && (input.size ?? Infinity) <= MAX_HELD_BYTES;
  if (!opened.needsContext || isSmall) {
    if (reader instanceof PipeReader) reader.forget();
    return { opened, reader };
  }

  await opened.close();
  const file = reader instanceof PipeReader ? await spool(input, reader, settings.signal) : input;
  const known = { ...options, framing: opened.framing };
  const context = await readContext(new FileReader(file), decoder, options).catch((error) => {
    throw opened.explain(error);
  });
  const again = new FileReader(file);
  return { opened: await openInput(again, decoder, { ...known, range, context }), reader: again };
}

async function isCompressed(input: InputFile): Promise<boolean> {
  const bytes = await openBytes(new FileReader(input), { file: input.name, decompressors });
  await bytes.close();
  return bytes.compression !== null;
}
