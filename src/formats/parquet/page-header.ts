import { Data, Encoding, Page, PageType } from "./ids.ts";
import { readStruct, Thrift, ThriftWriter } from "./thrift.ts";

const PAGE_TYPES = { data: PageType.DATA, dictionary: PageType.DICTIONARY } as const;
export const { PLAIN, RLE } = Encoding;

/** The sizes of a page's body. */
export interface PageSizes {
  readonly uncompressed: number;
  readonly compressed: number;
}

/** The header of a page of plain values. */
export function pageHeader(type: keyof typeof PAGE_TYPES, sizes: PageSizes, numValues: number): Uint8Array {
  const out = new ThriftWriter().struct().integer(Page.TYPE, Thrift.I32, PAGE_TYPES[type]);
  out.integer(Page.UNCOMPRESSED_SIZE, Thrift.I32, sizes.uncompressed);
  out.integer(Page.COMPRESSED_SIZE, Thrift.I32, sizes.compressed);
  out.struct(type === "data" ? Page.DATA_HEADER : Page.DICTIONARY_HEADER);
  out.integer(Data.NUM_VALUES, Thrift.I32, numValues).integer(Data.ENCODING, Thrift.I32, PLAIN);
  if (type === "data")
    out.integer(Data.DEFINITION_ENCODING, Thrift.I32, RLE).integer(Data.REPETITION_ENCODING, Thrift.I32, RLE);
  return out.end().end().take();
}

/** The sizes of the first of some pages, and of its header. */
export function readPageHeader(pages: Uint8Array): PageSizes & { readonly header: number } {
  const { parts, end } = readStruct(pages);
  return {
    header: end,
    uncompressed: parts[Page.UNCOMPRESSED_SIZE].integer,
    compressed: parts[Page.COMPRESSED_SIZE].integer,
  };
}
