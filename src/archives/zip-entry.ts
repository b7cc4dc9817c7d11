/** The records of a zip archive, as PKWARE's APPNOTE.TXT lays them out. */
import { uint16LE, uint32LE, uint64LE } from "../framing/bytes.ts";
import type { Cursor } from "./cursor.ts";
import { memberPath, printable } from "./names.ts";

export const SIGNATURE = {
  local: 0x04034b50,
  descriptor: 0x08074b50,
  central: 0x02014b50,
  end64: 0x06064b50,
  locator64: 0x07064b50,
  end: 0x06054b50,
};
export const END_BYTES = 22;
export const LOCATOR_BYTES = 20;
export const IN_DIRECTORY = "in its directory";

const FLAG = { encrypted: 1, descriptor: 8 };
const ZIP64_EXTRA = 1;
/** In a field of 32 bits, it says that the value is in the zip64 extra field. */
const IN_ZIP64 = 0xffffffff;
/** The systems whose file modes are Unix's: Unix and macOS. */
const UNIX_HOSTS = [3, 19];
const MODE = { folder: 4, link: 10 };

/** A local header, or an entry of the central directory. */
export interface ZipEntry {
  readonly path: string;
  readonly isFolder: boolean;
  /** Only the directory tells what is not a regular file. */
  readonly special?: string;
  readonly isEncrypted: boolean;
  readonly method: number;
  /** Set if the next three are known only from a data descriptor, which follows the content. */
  readonly hasDescriptor: boolean;
  crc: number;
  storedBytes: number;
  size: number;
  readonly isZip64: boolean;
  /** Of the local header. */
  readonly offset: number;
}

/** Reads the record at the cursor, whose signature the caller has seen. */
export async function readEntry(cursor: Cursor, kind: "local" | "central"): Promise<ZipEntry> {
  const isCentral = kind === "central";
  // The two agree from the flags to the length of the extra field, but for a shift.
  const [fixed, shift, where] = isCentral ? [46, 2, IN_DIRECTORY] : [30, 0, "in a header"];
  if (cursor.available < fixed) await cursor.need(fixed, where);
  const [nameBytes, extraBytes] = [26, 28].map((at) => uint16LE(cursor.data, cursor.at + shift + at));
  const length = fixed + nameBytes + extraBytes + (isCentral ? uint16LE(cursor.data, cursor.at + 32) : 0);
  if (cursor.available < length) await cursor.need(length, where);
  const start = cursor.position;
  const record = cursor.take(length);

  const zip64 = findExtra(record.subarray(fixed + nameBytes, fixed + nameBytes + extraBytes), ZIP64_EXTRA);
  let used = 0;
  const wide = (at: number): number => {
    const value = uint32LE(record, at);
    if (value !== IN_ZIP64 || !zip64) return value;
    used += 8;
    if (used > zip64.length) throw cursor.damaged("a zip64 field is too short", start);
    return uint64LE(zip64, used - 8);
  };
  const [size, storedBytes, offset] = [wide(shift + 22), wide(shift + 18), isCentral ? wide(42) : start];
  // Some writers on Windows leave its separator in.
  const name = printable(record.subarray(fixed, fixed + nameBytes).map((byte) => (byte === 0x5c ? 0x2f : byte)));
  const flags = uint16LE(record, shift + 6);
  const mode = isCentral && UNIX_HOSTS.includes(record[5]) ? record[41] >> 4 : 0;
  return {
    path: memberPath(name),
    isFolder: size === 0 && (name.endsWith("/") || mode === MODE.folder),
    // Info-ZIP gives what it read from a pipe the mode of a FIFO, so any other mode with content is a file.
    special: mode === MODE.link ? "It is a symbolic link, and links in an archive are not followed." : undefined,
    isEncrypted: (flags & FLAG.encrypted) !== 0,
    method: uint16LE(record, shift + 8),
    hasDescriptor: !isCentral && (flags & FLAG.descriptor) !== 0,
    crc: uint32LE(record, shift + 14),
    storedBytes,
    size,
    isZip64: zip64 !== undefined,
    offset,
  };
}

function findExtra(extra: Uint8Array, id: number): Uint8Array | undefined {
  for (let at = 0; at + 4 <= extra.length; at += 4 + uint16LE(extra, at + 2)) {
    if (uint16LE(extra, at) === id) return extra.subarray(at + 4, at + 4 + uint16LE(extra, at + 2));
  }
  return undefined;
}

/** The signature at the cursor, which stays unread. */
export async function signatureOf(cursor: Cursor, where: string): Promise<number> {
  if (cursor.available < 4) await cursor.need(4, where);
  return uint32LE(cursor.data, cursor.at);
}
