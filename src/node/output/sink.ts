import {
  accessSync,
  type BigIntStats,
  closeSync,
  constants,
  createWriteStream,
  fchmodSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  statSync,
  writevSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Writable } from "node:stream";
import { isatty } from "node:tty";
import { WirecolError } from "../../errors.ts";
import { escapeLines } from "../escape.ts";
import { attempt, fileError } from "../files.ts";
import { identityOf, refuseAddress } from "../list-inputs.ts";
import { markTemporary, removeTemporary, uniqueName } from "../temporary.ts";
import { renameDurably } from "./sync.ts";

/** Where bytes go. */
export interface Sink {
  /** How many bytes it has stored, if those are not the ones that it was given. */
  readonly storedBytes?: number;
  /** Once this has settled, the chunks are no longer needed. */
  write(chunks: readonly Uint8Array[]): Promise<void> | void;
  /** Ends the writing, which can still fail. */
  close(): Promise<void> | void;
  /** Gives a closed file its name. */
  commit(): void;
  /** Takes back what can be, unless it was committed. */
  discard(): void;
}

/** What a path given for output leads to. */
export interface Destination {
  readonly name: string;
  /** With links followed, so that replacing the file keeps them. */
  readonly path: string;
  readonly stats: BigIntStats | undefined;
  /** Set when it is a descriptor that this process already has, such as standard output. */
  readonly fd?: number;
}

/** `undefined` and `-` are standard output. */
export function findDestination(name: string | undefined): Destination {
  if (name === undefined || name === "-") return { ...findDestination("/dev/stdout"), name: "(standard output)" };
  refuseAddress(name, "write");
  return attempt("write", name, () => {
    const named = /^\/dev\/std(out|err)$|^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(name);
    const fd = named ? Number(named[2] ?? (named[1] === "out" ? 1 : 2)) : undefined;
    if (fd !== undefined) return { name, path: name, stats: fstatSync(fd, { bigint: true }), fd };
    const stats = statSync(name, { bigint: true, throwIfNoEntry: false });
    return { name, path: stats && !stats.isFile() ? name : followLinks(name), stats };
  });
}

/** Whether bytes reach their reader as they are written, and cannot be taken back. */
export function isStream({ stats, fd }: Destination): boolean {
  return fd !== undefined || (stats !== undefined && !stats.isFile());
}

/** Equal for two names of one file, whether or not it exists yet. */
export function destinationIdentity({ stats, path }: Destination): string {
  return stats ? identityOf(stats) : path;
}

export function openSink(destination: Destination, content: "text" | "binary"): Sink {
  const { name, path, stats } = destination;
  if (!isStream(destination)) return fileSink(destination, dirname(path));
  // Opening a FIFO waits for its reader, so it must not happen on this thread.
  if (destination.fd === undefined && stats?.isFIFO()) return streamSink(name, createWriteStream(path), true);
  const owned = destination.fd === undefined;
  const fd = destination.fd ?? attempt("write", name, () => openSync(path, "w"));
  const standard = fd === 1 ? "stdout" : fd === 2 ? "stderr" : undefined;
  const piped = standard && !stats?.isFile();
  const sink = piped ? streamSink(name, process[standard], false) : descriptorSink(name, fd, owned);
  if (!isatty(fd)) return sink;
  if (content === "text") return terminalSink(sink);
  sink.discard();
  const advice = [{ purpose: "Use a pipe, or name a file", options: { output: null } }];
  throw new WirecolError("argument", "Binary output would garble the terminal.", {}, { advice });
}

/** A file that is written under a temporary name in `folder`, and takes its own only when complete. */
export function fileSink({ name, path, stats }: Destination, folder: string): Sink {
  const temporary = join(folder, `.${basename(path).slice(0, 48)}.${uniqueName()}.tmp`);
  if (stats) attempt("write", name, () => accessSync(path, constants.W_OK));
  markTemporary(temporary);
  try {
    const mode = stats && Number(stats.mode);
    const fd = openSync(temporary, "wx", mode);
    if (mode !== undefined && fstatSync(fd).mode !== mode) fchmodSync(fd, mode);
    const sink = descriptorSink(name, fd, true);
    return {
      ...sink,
      close(): void {
        attempt("write", name, () => fsyncSync(fd));
        sink.close();
      },
      commit(): void {
        attempt("write", name, () => renameDurably(temporary, path));
        removeTemporary(temporary);
      },
      discard(): void {
        sink.discard();
        removeTemporary(temporary);
      },
    };
  } catch (error) {
    removeTemporary(temporary);
    throw fileError(error, "write", name);
  }
}

/** Replaces a small file as a whole. */
export async function writeWhole(sink: Sink, content: string | Uint8Array): Promise<void> {
  try {
    await sink.write([Buffer.from(content)]);
    await sink.close();
    sink.commit();
  } finally {
    sink.discard();
  }
}

function followLinks(path: string): string {
  const folder = realpathSync(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? followLinks(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

function descriptorSink(name: string, fd: number, owned: boolean): Sink {
  let open = owned;
  const close = (): void => {
    if (!open) return;
    open = false;
    attempt("write", name, () => closeSync(fd));
  };
  return { write: (chunks) => attempt("write", name, () => writeAll(fd, chunks)), close, commit() {}, discard: close };
}

function writeAll(fd: number, chunks: readonly Uint8Array[]): void {
  let rest = chunks.filter((chunk) => chunk.length > 0);
  while (rest.length > 0) {
    // A disk that fills up takes part of a write, and fails only the next.
    let written = writevSync(fd, rest);
    let whole = 0;
    while (whole < rest.length && written >= rest[whole].length) written -= rest[whole++].length;
    rest = rest.slice(whole);
    if (written > 0) rest[0] = rest[0].subarray(written);
  }
}

function streamSink(name: string, stream: Writable, owned: boolean): Sink {
  // Failures arrive through the callbacks.
  const ignore = (): void => {};
  stream.on("error", ignore);
  const settled = (start: (done: (error?: Error | null) => void) => void): Promise<void> =>
    new Promise((resolve, reject) =>
      start((error) => (error ? reject(fileError(stream.errored ?? error, "write", name)) : resolve())),
    );
  return {
    async write(chunks: readonly Uint8Array[]): Promise<void> {
      stream.cork();
      const writes = chunks.map((chunk) => settled((done) => stream.write(chunk, done)));
      stream.uncork();
      await Promise.all(writes);
    },
    close: () => (owned ? settled((done) => stream.end(done)) : void stream.off("error", ignore)),
    commit() {},
    discard: () => void (owned && stream.destroy()),
  };
}

function terminalSink(sink: Sink): Sink {
  const decoder = new TextDecoder();
  const escaped = (chunk: Uint8Array): Uint8Array => Buffer.from(escapeLines(decoder.decode(chunk, { stream: true })));
  return { ...sink, write: (chunks) => sink.write(chunks.map(escaped)) };
}
