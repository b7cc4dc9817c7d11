// This file imports nothing, so that reading it loads no framer.

export const FRAMINGS = [
  "message",
  "delimited",
  "tfrecord",
  "u32be",
  "u32le",
  "grpc",
  "base64",
  "hex",
  "text",
] as const;
export type Framing = (typeof FRAMINGS)[number];

/** The framings whose records are not stretches of the input. Their readers are in containers/. */
export const CONTAINER_FRAMINGS = ["json", "mcap"] as const;
export type ContainerFraming = (typeof CONTAINER_FRAMINGS)[number];
