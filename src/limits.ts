/** The largest record, in bytes. */
export const MAX_RECORD_BYTES = 2 ** 30;

/** From this size a record is worth a block of its own, whose memory is given up as soon as the decoder has a copy. */
export const HUGE_RECORD_BYTES = 96 * 2 ** 20;

/** The most that the columns of one batch may hold, in bytes. Offsets have 32 bits. */
export const MAX_BATCH_BYTES = 2 ** 31 - 1;

/** How deep messages and groups may nest below a record, as in upb. */
export const MAX_DEPTH = 100;

/** Past this many columns the deepest messages stay as bytes. A selection that is still wider is refused. */
export const MAX_COLUMNS = 20_000;

/** Past this many levels of Arrow nesting, where readers fail, messages stay as bytes. */
export const MAX_ARROW_DEPTH = 60;

/** The most that the files of one schema may hold together, in bytes once unzipped. */
export const MAX_SCHEMA_BYTES = 64 * 2 ** 20;

/** The most messages, fields, enum values, options and other declarations in one schema. */
export const MAX_SCHEMA_DECLARATIONS = 1_000_000;

/** How deep message declarations may nest in a schema. protoc stops at half of this. */
export const MAX_SCHEMA_DEPTH = 64;

/** The longest full name of a type, in characters. */
export const MAX_NAME_LENGTH = 1024;
