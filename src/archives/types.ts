/** Archives as a series of members. Nothing here knows what the members hold. */
import type { ByteSource, ByteStream, OpenOptions } from "../framing/types.ts";

export type ArchiveFormat = "tar" | "zip";

/** A smaller member is decompressed sooner than a stream or a thread is set up for it. */
export const MIN_HOST_BYTES = 2 ** 16;

export interface ArchiveInput extends Pick<OpenOptions, "decompressors" | "signal"> {
  /** Unread. */
  readonly bytes: ByteStream;
  /** The same bytes, if they can be opened at any offset. */
  readonly file?: { readonly size: number; open(offset: number): ByteSource };
  /** Whether the member with this path is one that the caller reads. */
  isWanted(path: string): boolean;
}

/** Any entry but a folder. */
export interface Member {
  /** With `/` between its parts and none at the start, and `\xNN` for a line feed and each byte that is not UTF-8. */
  readonly path: string;
  /** How much of the archive its content takes. Some know that only after `Archive.leave`. */
  readonly storedBytes: number;
  /** Why it has no content that can be read. */
  readonly refusal?: string;
  /**
   * Its content, whole or in chunks. Either is valid until more of the archive is read. Chunks are not to be closed
   * early, and end in a data error if they are corrupt.
   */
  open(): Uint8Array | AsyncGenerator<Uint8Array>;
}

export interface Archive {
  /** Leaves the last member. It throws a data error if the archive is cut off or damaged there. */
  next(): Promise<Member | undefined>;
  /** Passes over what is left of the last member. */
  leave(): Promise<void>;
  close(): Promise<void>;
  /** The offset that reading has got to. After the last member, it is the size of the archive. */
  readonly position: number;
  /** How much of that is in headers, padding and the directory. */
  readonly overheadBytes: number;
}
