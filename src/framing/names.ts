// This file imports nothing, so that reading it loads no framer.

export const FRAMINGS = [
  "message",
  "delimited",
  "delimited-newline",
  "tfrecord",
  "u32be",
  "u32le",
  "grpc",
  "grpc-web-text",
  "fstrm",
  "leveldb",
  "base64",
  "base64-delimited",
  "hex",
  "text",
] as const;
/** `field:<n>` is each occurrence of a top-level field. */
export type Framing = (typeof FRAMINGS)[number] | FieldFraming;
export type FieldFraming = `field:${number}`;

/** The framings whose records are not stretches of the input. Their readers are in containers/. */
export const CONTAINER_FRAMINGS = ["json", "mcap"] as const;
export type ContainerFraming = (typeof CONTAINER_FRAMINGS)[number];

const LARGEST_FIELD_NUMBER = 2 ** 29 - 1;

export function isFieldFraming(name: string): name is FieldFraming {
  return /^field:[1-9]\d*$/.test(name) && fieldNumberOf(name as FieldFraming) <= LARGEST_FIELD_NUMBER;
}

export function fieldNumberOf(framing: FieldFraming): number {
  return Number(framing.slice("field:".length));
}
