// The values that the output options take. This file imports nothing, so that reading it loads no format.

export const FORMAT_NAMES = ["parquet", "arrow", "arrows", "jsonl", "csv"] as const;
export const ENUM_CHOICES = ["name", "number"] as const;
export const TIMESTAMP_CHOICES = ["auto", "ns", "us", "struct"] as const;
export const CODEC_CHOICES = ["snappy", "zstd", "none"] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];
export type EnumChoice = (typeof ENUM_CHOICES)[number];
export type TimestampChoice = (typeof TIMESTAMP_CHOICES)[number];
export type CodecChoice = (typeof CODEC_CHOICES)[number];

export function isTextFormat(name: FormatName): boolean {
  return name === "jsonl" || name === "csv";
}
