/** Opens an input as a container. */
import { CONTAINERS, type ContainerName } from "../containers/containers.ts";
import type { Container, ContainerOptions } from "../containers/types.ts";
import { openBytes } from "../detect/compression.ts";
import { toError, WirecolError } from "../errors.ts";
import { isLines } from "../framing/line-codecs.ts";
import type { Framing } from "../framing/names.ts";
import type { ByteSource, ByteStream } from "../framing/types.ts";
import type { ReaderInput } from "../tables/types.ts";
import type { Input, Job } from "./job.ts";

/** The uncompressed copy of an input, which is made once however many passes read it. */
const copies = new WeakMap<Input, Input>();

export function openInput({ options, host }: Job, file: string | undefined, source: ByteSource): Promise<ByteStream> {
  const { compression, signal } = options;
  return openBytes(source, { file, compression, signal, decompressors: host.decompressors });
}

/** `bytes` are the input's, and unread. */
export function readerInput(job: Job, input: Input, bytes: ByteStream): ReaderInput {
  async function seekable(): Promise<Input> {
    if (input.size !== null && !bytes.compression) return input;
    const copy = copies.get(input) ?? (await job.host.spool(input.name, bytes.chunks()));
    copies.set(input, copy);
    return copy;
  }
  return { bytes, seekable: seekable as ReaderInput["seekable"] };
}

export async function openContainer(
  { options }: Job,
  name: ContainerName,
  input: ReaderInput,
  settings: Pick<ContainerOptions, "blockBytes" | "type" | "carried">,
): Promise<Container> {
  const { column, allowUnknown } = options;
  const framing = options.framing as Framing;
  const open = await CONTAINERS[name]();
  const spelling = isLines(framing) ? framing : undefined;
  return inFile(input.bytes.file, () => open(input, { ...settings, column, spelling, allowUnknown }));
}

/** Names the file in an error of a reader, which need not know it. */
export async function inFile<T>(file: string | undefined, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof WirecolError) || error.file !== undefined) throw error;
    throw toError({ ...error, place: { file, ...error.place } }, error.cause);
  }
}
