/** File formats that wirecol does not read, so that an error can name them and no rows are made of their bytes. */
import { base64Decode } from "@bufbuild/protobuf/wire";
import { hasChecksum, BLOCK_BYTES as TAR_HEADER_BYTES } from "../archives/tar-header.ts";
import type { ArchiveFormat } from "../archives/types.ts";
import { has } from "../compression/signatures.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";

export interface ForeignFormat {
  /** As it follows "This is": "a SQLite database". */
  readonly name: string;
  /**
   * Whether the header's structure or checksum holds beyond its magic bytes. If not, the input may be records that
   * only start alike, and the name is of use only when no framing reads it.
   */
  readonly verified: boolean;
  /** One sentence on what to do. */
  readonly remedy?: string;
  /** Set if no framer reads it, but a container does, or it is an archive. */
  readonly readAs?: ArchiveFormat | "parquet" | "arrow" | "mcap" | "json";
}

/** The first bytes of an input, and whether they are all of it. */
interface Start {
  readonly data: Uint8Array;
  readonly complete: boolean;
}

interface Signature extends Omit<ForeignFormat, "verified"> {
  /** Runs for every input, so it looks at a few bytes only. */
  starts(data: Uint8Array): boolean;
  verify(start: Start): boolean;
}

/** How much of a sample is examined. */
const HEAD_BYTES = 4096;
const KPL_MAGIC = "\xf3\x89\x9a\xc2";
const EXPORT = "Export the messages from it first.";
const UNPACK_KPL = "Split it into its user records first.";
const NOT_RECORDS = "If it was downloaded, the server may have sent an error page.";

const ARCHIVES: readonly (Signature & { readonly readAs: ArchiveFormat })[] = [
  { name: "a tar archive", readAs: "tar", starts: startsTar, verify: verifyTar },
  { name: "a zip archive", readAs: "zip", starts: magic("PK\x03\x04", "PK\x05\x06"), verify: verifyZip },
];

/** The first that verifies wins, or else the first that starts alike. */
const SIGNATURES: readonly Signature[] = [
  ...ARCHIVES,
  {
    name: "a 7z archive",
    remedy: "Unpack it with 7z first.",
    starts: magic("7z\xbc\xaf\x27\x1c"),
    verify: ({ data }) => hasCrc(data, 12, 32, 8),
  },
  { name: "a Parquet file", readAs: "parquet", starts: magic("PAR1"), verify: verifyParquet },
  { name: "an Arrow file", readAs: "arrow", starts: magic("ARROW1"), verify: ({ data }) => isArrowSchema(data, 8) },
  { name: "an Arrow stream", readAs: "arrow", starts: (data) => isArrowSchema(data, 0), verify: () => true },
  { name: "a SQLite database", remedy: EXPORT, starts: magic("SQLite format 3\0"), verify: verifySqlite },
  { name: "an Avro file", remedy: EXPORT, starts: magic("Obj\x01"), verify: matches(/avro\.(schema|codec)/) },
  { name: "an ORC file", remedy: EXPORT, starts: magic("ORC"), verify: verifyOrc },
  {
    name: "a Hadoop SequenceFile",
    remedy: EXPORT,
    starts: magic("SEQ\x04", "SEQ\x05", "SEQ\x06"),
    verify: verifySequenceFile,
  },
  { name: "a Riegeli file", remedy: EXPORT, starts: magic("\x83\xaf\x70\xd1\x0d\x88\x4a\x3f"), verify: verifyRiegeli },
  { name: "an MCAP file", readAs: "mcap", starts: magic("\x89MCAP"), verify: ({ data }) => has(data, 5, "0\r\n\x01") },
  {
    name: "an OpenStreetMap PBF file",
    remedy: "Read it with an OpenStreetMap tool such as osmium.",
    starts: (data) => has(data, 4, "\n\x09OSMHeader"),
    verify: verifyOsm,
  },
  { name: "a Kinesis (KPL) aggregate", remedy: UNPACK_KPL, starts: magic(KPL_MAGIC), verify: verifyKpl },
  { name: "a Kinesis (KPL) aggregate in base64", remedy: UNPACK_KPL, starts: magic("84maw"), verify: verifyKplLine },
  {
    name: "a PNG image",
    starts: magic("\x89PNG\r\n\x1a\n"),
    verify: ({ data }) => has(data, 12, "IHDR") && hasCrc(data, 12, 29, 29, false),
  },
  { name: "a JPEG image", starts: magic("\xff\xd8\xff"), verify: verifyJpeg },
  { name: "a PDF document", starts: magic("%PDF-"), verify: matches(/^%PDF-[12]\.\d\s/) },
  {
    name: "an HTML page",
    remedy: NOT_RECORDS,
    ...textFormat("<", /^(<(!--|\?xml)[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]/i),
  },
  {
    name: "an XML document",
    remedy: NOT_RECORDS,
    ...textFormat("<", /^<([?!]|[a-z][\w:.-]*[\s/>])/i, /^<\?xml\s+version\s*=/),
  },
  {
    name: "JSON",
    readAs: "json",
    ...textFormat("{[", /^(\{\s*["}]|\[\s*[[\]{"\d-])/, /^(\[\s*)*\{\s*"[^"]*"\s*:\s*(["{[\d-]|true|false|null)/),
  },
  {
    name: "UTF-16 text",
    remedy: "Convert it to UTF-8 first.",
    starts: startsUtf16,
    verify: ({ data }) => hasUtf16Mark(data) && isUtf16Ascii(data, 2),
  },
];

/** `sample` holds at least 4 KiB unless the input has no more yet. */
export function findForeignFormat(sample: Start): ForeignFormat | undefined {
  const alike = SIGNATURES.filter(({ starts }) => starts(sample.data));
  if (alike.length === 0) return undefined;
  const verified = alike.find(({ verify }) => verify(sample));
  const { name, remedy, readAs } = verified ?? alike[0];
  return { name, verified: verified !== undefined, remedy, readAs };
}

export function findArchiveFormat(sample: Start): ArchiveFormat | undefined {
  return ARCHIVES.find(({ starts, verify }) => starts(sample.data) && verify(sample))?.readAs;
}

function magic(...choices: string[]): Signature["starts"] {
  return (data) => choices.some((bytes) => has(data, 0, bytes));
}

function latin1(data: Uint8Array, start: number = 0, end: number = HEAD_BYTES): string {
  return Reflect.apply(String.fromCharCode, null, data.subarray(start, end));
}

function matches(pattern: RegExp): Signature["verify"] {
  return ({ data }) => pattern.test(latin1(data));
}

/** An unsigned integer of `size` bytes. It is NaN, which fails every check, if the sample ends before it does. */
function uint(data: Uint8Array, at: number, size: number, littleEndian: boolean = true): number {
  let value = 0;
  for (let index = 0; index < size; index++) value = value * 256 + data[at + (littleEndian ? size - 1 - index : index)];
  return value;
}

/** Whether the CRC-32 of a few bytes is stored at `storedAt`. */
function hasCrc(data: Uint8Array, start: number, end: number, storedAt: number, littleEndian: boolean = true): boolean {
  let crc = -1;
  for (const byte of data.subarray(start, end)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc >>> 0 === uint(data, storedAt, 4, littleEndian);
}

const TAR_CHECKSUM_AT = 148;

/** The oldest tar has no magic bytes, so only its checksum tells. */
function startsTar(data: Uint8Array): boolean {
  const endsChecksum = data[TAR_CHECKSUM_AT + 6] === 0 && data[TAR_CHECKSUM_AT + 7] === 0x20;
  return has(data, 257, "ustar") || (endsChecksum && verifyTar({ data }));
}

function verifyTar({ data }: Pick<Start, "data">): boolean {
  return data.length >= TAR_HEADER_BYTES && hasChecksum(data);
}

/** A local header with a version from 1.0 to 6.3, a known method and a name; or the 22 bytes of an empty archive. */
function verifyZip({ data, complete }: Start): boolean {
  if (data[2] === 5) return complete && data.length === 22 + uint(data, 20, 2) && uint(data, 4, 16) === 0;
  return data[4] >= 10 && data[4] <= 63 && uint(data, 8, 2) <= 99 && uint(data, 26, 2) > 0;
}

/** The magic bytes end the file too, and the first page header starts with three i32 fields in Thrift's compact form. */
function verifyParquet({ data, complete }: Start): boolean {
  if (complete && has(data, data.length - 4, "PAR1") && uint(data, data.length - 8, 4) <= data.length - 12) return true;
  const isI32Field = (at: number): boolean => data[at] === 0x15;
  const skipField = (at: number): number => at + 2 + data.subarray(at + 1, at + 6).findIndex((byte) => byte < 0x80);
  const isPageType = [0, 4, 6].includes(data[5]);
  return isI32Field(4) && isPageType && isI32Field(6) && skipField(6) > 7 && isI32Field(skipField(6));
}

/** Whether an IPC message starts at `at`: a continuation marker, a length, and a FlatBuffers table of type Schema. */
function isArrowSchema(data: Uint8Array, at: number): boolean {
  if (!has(data, at, "\xff\xff\xff\xff") || uint(data, at + 4, 4) % 8 !== 0) return false;
  const table = at + 8 + uint(data, at + 8, 4);
  const vtable = table - (uint(data, table, 4) | 0);
  const [version, headerType] = [4, 6].map((slot) => uint(data, vtable + slot, 2));
  return version > 0 && headerType > 0 && uint(data, table + version, 2) <= 4 && data[table + headerType] === 1;
}

/** The three payload fractions are fixed. */
function verifySqlite({ data }: Start): boolean {
  return has(data, 21, "\x40\x20\x20");
}

/** Only the tail has structure: the postscript ends with the magic bytes as field 8000, before its own length. */
function verifyOrc({ data, complete }: Start): boolean {
  return complete && has(data, data.length - 8, "\x82\xf4\x03\x03ORC");
}

/** The names of two Java classes, each after its length, then the flag for compression. */
function verifySequenceFile({ data }: Start): boolean {
  const second = 5 + data[4];
  const flag = second + 1 + data[second];
  const names = [latin1(data, 5, second), latin1(data, second + 1, flag)];
  return data[flag] <= 1 && names.every((name) => /^[\w$]+(\.[\w$]+)+$/.test(name));
}

/** The magic bytes are the hash of the first block header, whose two offsets are fixed. */
function verifyRiegeli({ data }: Start): boolean {
  return uint(data, 8, 8) === 0 && uint(data, 16, 8) === 64;
}

/** A BlobHeader with its size, then a Blob with no length before it, which sets the format apart from `u32be` records. */
function verifyOsm({ data }: Start): boolean {
  const blob = 4 + uint(data, 0, 4, false);
  return blob < data.length && data[blob] >= 8 && new FieldCursor(data, 4, blob).findField(3) === Status.OK;
}

/**
 * An AggregatedRecord: partition keys in field 1, hash keys in field 2, then records in field 3, which start with the
 * index of their key. The keys alone may fill a sample.
 */
function verifyKpl({ data }: Pick<Start, "data">): boolean {
  const cursor = new FieldCursor(data, KPL_MAGIC.length);
  let keys = 0;
  for (let at = cursor.position; cursor.parseField() === Status.OK; at = cursor.position) {
    if (cursor.wireType !== WireType.DELIMITED || cursor.id > 3) return false;
    if (cursor.id === 3) return keys > 0 && data[cursor.start] === 8;
    if (data[at] === 0x0a) keys++;
  }
  const isCutRecord = data[cursor.position] === 0x1a;
  return keys > (isCutRecord ? 0 : 1);
}

function verifyKplLine({ data }: Start): boolean {
  const [groups] = /^([\w+/-]{4})*/.exec(latin1(data)) as RegExpExecArray;
  const decoded = base64Decode(groups);
  return has(decoded, 0, KPL_MAGIC) && verifyKpl({ data: decoded });
}

/** The first segment is JFIF's or Exif's, or its length leads to another marker. */
function verifyJpeg({ data }: Start): boolean {
  if (has(data, 6, "JFIF\0") || has(data, 6, "Exif\0")) return true;
  const next = 4 + uint(data, 4, 2, false);
  return data[3] >= 0xc0 && data[next] === 0xff && data[next + 1] >= 0xc0;
}

const isSpace = (byte: number): boolean => byte === 0x20 || byte === 9 || byte === 10 || byte === 13;
const isTextByte = (byte: number): boolean => byte >= 0x20 || isSpace(byte);

/**
 * Text that opens with one of `openers` and fits `pattern`. After white space it is never verified, because a line feed
 * and a space are also the tag and length of a string field, which may well hold such text.
 */
function textFormat(openers: string, pattern: RegExp, proof: RegExp = pattern): Pick<Signature, "starts" | "verify"> {
  const afterMark = (data: Uint8Array): number => (has(data, 0, "\xef\xbb\xbf") ? 3 : 0);
  return {
    starts(data: Uint8Array): boolean {
      let at = afterMark(data);
      while (at < HEAD_BYTES && isSpace(data[at])) at++;
      if (!openers.includes(String.fromCharCode(data[at]))) return false;
      return data.subarray(0, HEAD_BYTES).every(isTextByte) && pattern.test(latin1(data, at));
    },
    verify: ({ data }: Start): boolean => proof.test(latin1(data, afterMark(data))),
  };
}

function hasUtf16Mark(data: Uint8Array): boolean {
  return has(data, 0, "\xff\xfe") || has(data, 0, "\xfe\xff");
}

function startsUtf16(data: Uint8Array): boolean {
  return hasUtf16Mark(data) || isUtf16Ascii(data, 0);
}

/** Whether the first 4 to 32 code units from `start` are ASCII text. */
function isUtf16Ascii(data: Uint8Array, start: number): boolean {
  const littleEndian = data[start] !== 0;
  const end = Math.min(data.length - 1, start + 64);
  for (let at = start; at < end; at += 2) {
    const unit = uint(data, at, 2, littleEndian);
    if (unit > 0x7e || !isTextByte(unit)) return false;
  }
  return end - start >= 7;
}
