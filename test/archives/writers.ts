// Small writers, for archives that are made to measure. vectors.ts has those of real tools.
import { deflateRawSync } from "node:zlib";
import crc32 from "crc-32";

export function tarHeader(path, size, type = "0") {
  const header = Buffer.alloc(512);
  header.write(path);
  if (typeof size === "number") header.write(size.toString(8).padStart(11, "0"), 124);
  else header.set(size, 124);
  header.write(`        ${type}`, 148);
  header.write("ustar\x0000", 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  return header;
}

export const padded = (data) => Buffer.concat([Buffer.from(data), Buffer.alloc(-data.length & 511)]);
export const TAR_END = Buffer.alloc(1024);

const entriesOf = (files) => (Array.isArray(files) ? files : Object.entries(files));

export function tar(files) {
  return Buffer.concat([
    ...entriesOf(files).flatMap(([path, data]) => [tarHeader(path, data.length), padded(data)]),
    TAR_END,
  ]);
}

/** Fields as pairs of a size and a value. */
function fields(...pairs) {
  return Buffer.concat(pairs.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));
}

/** `listed` changes the entries of the directory. */
export function zip(
  files,
  { method = 8, pack = method ? deflateRawSync : (data) => data, descriptors = false, listed = (all) => all } = {},
) {
  const [parts, entries] = [[], []];
  let offset = 0;
  for (const [path, content] of entriesOf(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const stored = pack(data);
    const start = fields([2, 20], [2, descriptors ? 8 : 0], [2, method], [4, 0]);
    const sizes = fields([4, crc32.buf(data)], [4, stored.length], [4, data.length]);
    const lengths = fields([2, name.length], [2, 0]);
    const own = [fields([4, 0x04034b50]), start, descriptors ? Buffer.alloc(12) : sizes, lengths, name, stored];
    if (descriptors) own.push(fields([4, 0x08074b50]), sizes);
    const rest = fields([4, 0], [2, 0], [4, 0], [4, offset]);
    entries.push(Buffer.concat([fields([4, 0x02014b50], [2, 20]), start, sizes, lengths, rest, name]));
    parts.push(Buffer.concat(own));
    offset += parts.at(-1).length;
  }
  const { length } = listed(entries);
  const directory = Buffer.concat(listed(entries));
  const end = fields([4, 0x06054b50], [4, 0], [2, length], [2, length], [4, directory.length], [4, offset], [2, 0]);
  return Buffer.concat([...parts, directory, end]);
}
