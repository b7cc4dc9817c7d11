// The field ids and enum values of parquet.thrift.

export const MAGIC = "PAR1";

export const File = { SCHEMA: 2, NUM_ROWS: 3, ROW_GROUPS: 4, KEY_VALUES: 5, ENCRYPTION: 8 } as const;
export const Element = {
  TYPE: 1,
  TYPE_LENGTH: 2,
  REPETITION: 3,
  NAME: 4,
  NUM_CHILDREN: 5,
  CONVERTED_TYPE: 6,
  SCALE: 7,
  PRECISION: 8,
  LOGICAL_TYPE: 10,
} as const;
export const Group = { COLUMNS: 1, TOTAL_BYTE_SIZE: 2, NUM_ROWS: 3, FILE_OFFSET: 5, TOTAL_COMPRESSED_SIZE: 6 } as const;
export const Chunk = { FILE_PATH: 1, FILE_OFFSET: 2, META_DATA: 3, CRYPTO_METADATA: 8 } as const;
export const Meta = {
  TYPE: 1,
  ENCODINGS: 2,
  PATH: 3,
  CODEC: 4,
  NUM_VALUES: 5,
  UNCOMPRESSED_SIZE: 6,
  COMPRESSED_SIZE: 7,
  DATA_PAGE_OFFSET: 9,
  DICTIONARY_PAGE_OFFSET: 11,
  STATISTICS: 12,
} as const;
export const Page = {
  TYPE: 1,
  UNCOMPRESSED_SIZE: 2,
  COMPRESSED_SIZE: 3,
  CRC: 4,
  DATA_HEADER: 5,
  DICTIONARY_HEADER: 7,
  DATA_V2_HEADER: 8,
} as const;
/** The header of a dictionary has the first two. */
export const Data = { NUM_VALUES: 1, ENCODING: 2, DEFINITION_ENCODING: 3, REPETITION_ENCODING: 4 } as const;
export const DataV2 = {
  NUM_VALUES: 1,
  ENCODING: 4,
  DEFINITION_BYTES: 5,
  REPETITION_BYTES: 6,
  IS_COMPRESSED: 7,
} as const;
/** The members of a union. */
export const Logical = {
  STRING: 1,
  MAP: 2,
  LIST: 3,
  ENUM: 4,
  DECIMAL: 5,
  DATE: 6,
  TIME: 7,
  TIMESTAMP: 8,
  INTEGER: 10,
  NULL: 11,
  JSON: 12,
  UUID: 14,
  FLOAT16: 15,
} as const;

export const Physical = {
  BOOLEAN: 0,
  INT32: 1,
  INT64: 2,
  INT96: 3,
  FLOAT: 4,
  DOUBLE: 5,
  BYTES: 6,
  FIXED_BYTES: 7,
} as const;
export const Repetition = { REQUIRED: 0, OPTIONAL: 1, REPEATED: 2 } as const;
export const PageType = { DATA: 0, DICTIONARY: 2, DATA_V2: 3 } as const;
export const PageCodec = {
  UNCOMPRESSED: 0,
  SNAPPY: 1,
  GZIP: 2,
  LZO: 3,
  BROTLI: 4,
  LZ4: 5,
  ZSTD: 6,
  LZ4_RAW: 7,
} as const;
export const Encoding = {
  PLAIN: 0,
  PLAIN_DICTIONARY: 2,
  RLE: 3,
  DELTA: 5,
  DELTA_LENGTH: 6,
  DELTA_BYTES: 7,
  RLE_DICTIONARY: 8,
  BYTE_STREAM_SPLIT: 9,
} as const;
