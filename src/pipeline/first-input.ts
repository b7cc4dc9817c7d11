/** What must be known of a job's input before its decoder is compiled: what it carries, and which types it holds. */
import type { CarriedLayout } from "../columns/carried.ts";
import { namedContainer } from "../containers/containers.ts";
import type { Container, Content } from "../containers/types.ts";
import { detectArchive } from "../detect/compression.ts";
import { findForeignFormat } from "../detect/foreign-formats.ts";
import { isDataError } from "../errors.ts";
import type { ByteStream } from "../framing/types.ts";
import type { ReaderInput } from "../tables/types.ts";
import type { ArchiveSource } from "./archive-source.ts";
import { inFile, openContainer, openInput, readerInput } from "./container-input.ts";
import type { Input, Job } from "./job.ts";
import { skipsInputs } from "./rules.ts";
import type { InputRange } from "./shard.ts";

const MCAP_START = { firstByte: 0x89, length: 9 };

/** What the first input carries, or when inputs may be skipped, the first that opens. */
export async function carriedLayout(job: Job): Promise<CarriedLayout | undefined> {
  for (const input of job.inputs) {
    try {
      const layout = await lookInto(job, input, async ({ carried }) => carried);
      if (!isEmptyTable(job, layout)) return layout;
    } catch (error) {
      if (!isDataError(error) || !skipsInputs(job)) throw error;
    }
  }
  return undefined;
}

/** The types that the input holds, if it is a container with schemas of its own. */
export function contentsOf(job: Job, input: Input): Promise<readonly Content[] | undefined> {
  if (job.options.column !== undefined) return Promise.resolve(undefined);
  return lookInto(job, input, async (container) => container.contents?.());
}

/** Gives `undefined` for an input that is no container of interest. Nothing of a stream is lost. */
async function lookInto<T>(
  job: Job,
  input: Input,
  look: (container: Container) => Promise<T>,
  range: InputRange = { input: 0, start: 0, end: Infinity },
): Promise<T | undefined> {
  const { options } = job;
  const named = namedContainer(options);
  if (named === "json" || (!named && (options.framing ?? "auto") !== "auto")) return undefined;
  const source = input.size === null && !range.member ? input.preview?.() : input.open(0);
  if (!source) return undefined;
  const opened = [await openInput(job, input.name, source)];
  // A stream is kept as it came, for the passes to read, and a reader that seeks starts afresh on that copy.
  const seekable: ReaderInput["seekable"] = async () => {
    if (range.member) return readerInput(job, input, opened[0]).seekable();
    if (input.size === null) await input.keep?.();
    opened.push(await openInput(job, input.name, input.open(0)));
    return readerInput(job, input, opened[opened.length - 1]).seekable();
  };
  try {
    const [bytes] = opened;
    const format = await detectArchive(bytes);
    if (format) {
      const { ArchiveSource } = await import("./archive-source.ts");
      return await lookIntoMembers(new ArchiveSource(job, format, input, bytes, range), look);
    }
    if (!named && !(await isMcap(bytes))) return undefined;
    const container = await openContainer(job, named ?? "mcap", { bytes, seekable }, { blockBytes: 2 ** 20 });
    return await inFile(input.name, () => look(container));
  } finally {
    for (const bytes of opened) await bytes.close();
  }
}

/** Looks into the first member, or when members may be skipped, the first that opens. */
async function lookIntoMembers<T>(
  archive: ArchiveSource,
  look: (container: Container) => Promise<T>,
): Promise<T | undefined> {
  try {
    for await (const { job, range } of archive.members()) {
      try {
        if (!range.member || range.member.refusal) continue;
        const found = await lookInto(job, range.member.input, look, range);
        if (!isEmptyTable(job, found)) return found;
      } catch (error) {
        if (!isDataError(error) || !skipsInputs(job)) throw error;
      }
    }
  } finally {
    await archive.close();
  }
  return undefined;
}

/** An empty file says nothing of the columns, so the next one is asked. */
function isEmptyTable({ options }: Job, found: unknown): boolean {
  return options.column !== undefined && found === undefined;
}

/** A live stream is waited for only if its first byte is right. */
async function isMcap(bytes: ByteStream): Promise<boolean> {
  if ((await bytes.peek(1)).data[0] !== MCAP_START.firstByte) return false;
  const format = findForeignFormat(await bytes.peek(MCAP_START.length, MCAP_START.length));
  return format?.readAs === "mcap" && format.verified;
}
