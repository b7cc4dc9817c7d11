import { concatBytes } from "../bytes.ts";
import { copyOf } from "../framing/bytes.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteSource, OpenOptions } from "../framing/types.ts";
import type { JobOptions } from "./options.ts";
import type { RemoteDecoder, RemoteStage, Scheduler } from "./stage.ts";

/** One file or stream to read. */
export interface Input {
  /** What messages and `_file` call it. */
  readonly name: string | undefined;
  /** `null` for a stream, which can be opened only once and only at its start. */
  readonly size: number | null;
  open(offset: number): ByteSource;
  /** For a stream that has not been opened: reads from its start, and keeps what it reads for `open`. */
  preview?(): ByteSource;
  /** Copies such a stream, which then has a size and can be opened like a file. */
  keep?(): Promise<void>;
}

/** What the pipeline asks of the platform that it runs on. */
export interface Host {
  /** Memory for a block, at least this long and not necessarily zeroed. */
  allocate(length: number): Uint8Array;
  /** Says that nothing uses these buffers any more. */
  release(buffers: readonly ArrayBuffer[]): void;
  /** Keeps the bytes of a stream until the job ends, so that they can be read again. */
  spool(name: string | undefined, source: ByteSource): Promise<Input>;
  readonly decompressors?: OpenOptions["decompressors"];
  /** Runs tasks on other threads. Default: they run on this one. */
  readonly schedule?: Scheduler;
  /** Lets those threads compile while this one does. */
  precompile?(remote: () => RemoteDecoder): void;
  /** Lets those threads make their stage while this one makes its own. */
  prepare?(remote: () => RemoteStage): void;
}

/** What all passes over one list of inputs have in common. */
export interface Job {
  readonly inputs: readonly Input[];
  readonly options: JobOptions;
  readonly host: Host;
  /** Set while the members of an archive are read, which are several files though it is one input. */
  readonly inArchive?: boolean;
}

export function bytesInput(name: string | undefined, bytes: Uint8Array): Input {
  return { name, size: bytes.length, open: (offset) => bytes.subarray(offset) };
}

/** The same job with every stream replaced by a copy that can be read again. */
export async function withRereadableInputs(job: Job): Promise<Job> {
  const inputs: Input[] = [];
  for (const input of job.inputs) {
    inputs.push(input.size === null ? await job.host.spool(input.name, input.open(0)) : input);
  }
  return { ...job, inputs };
}

/** A host for any platform. It has one thread, and spools into memory. */
export function portableHost({ decompressors, signal }: JobOptions): Host {
  // One block's memory is kept for the next, since fresh memory costs a page fault for every 4 KB.
  let spare: ArrayBuffer | undefined;
  return {
    decompressors,
    allocate(length: number): Uint8Array {
      const buffer = spare;
      spare = undefined;
      const fits = buffer && buffer.byteLength >= length && buffer.byteLength <= 2 * length;
      return fits ? new Uint8Array(buffer) : new Uint8Array(length);
    },
    release(buffers: readonly ArrayBuffer[]): void {
      for (const buffer of buffers) if (buffer.byteLength > (spare?.byteLength ?? 0)) spare = buffer;
    },
    async spool(name: string | undefined, source: ByteSource): Promise<Input> {
      const chunks: Uint8Array[] = [];
      for await (const chunk of new SourceStream(source, { signal }).chunks()) chunks.push(copyOf(chunk));
      return bytesInput(name, concatBytes(chunks));
    },
  };
}
