import { type Advice, withAdvice } from "./advice.ts";

/** Whose fault an error is: the schema's, the caller's or the data's, or that of a stated limit. */
export type ErrorKind = "schema" | "argument" | "data" | "limit";

/** Where an error was found. Each part is given when it is known. */
export interface ErrorPlace {
  readonly file?: string;
  /** The record's number, from 0. */
  readonly record?: number;
  /** A byte offset: within the record for `decode`, within the uncompressed input for files and streams. */
  readonly offset?: number;
  /** The path of the field at that offset. */
  readonly path?: string;
  /** Line and column in a text file, from 1. */
  readonly line?: number;
  readonly column?: number;
}

/** An error as plain data, which can cross threads. */
export interface ErrorData {
  readonly kind: ErrorKind;
  readonly reason: string;
  readonly place: ErrorPlace;
  readonly advice: readonly Advice[];
}

/** The one error that wirecol throws. Its message is the place, the reason and the advice. */
export class WirecolError extends Error implements ErrorPlace, ErrorData {
  override readonly name = "WirecolError";
  readonly kind: ErrorKind;
  /** The message without the place and the advice. */
  readonly reason: string;
  readonly advice: readonly Advice[];
  declare readonly file?: string;
  declare readonly record?: number;
  declare readonly offset?: number;
  declare readonly path?: string;
  declare readonly line?: number;
  declare readonly column?: number;

  constructor(
    kind: ErrorKind,
    reason: string,
    place: ErrorPlace = {},
    options: ErrorOptions & { readonly advice?: readonly Advice[] } = {},
  ) {
    super(withPlace(place, withAdvice(reason, options.advice)), options);
    this.kind = kind;
    this.reason = reason;
    this.advice = options.advice ?? [];
    Object.assign(this, knownParts(place));
  }

  /** The place as plain data, to pass on with more parts or to another thread. */
  get place(): ErrorPlace {
    return knownParts(this);
  }
}

export function toError({ kind, reason, place, advice }: ErrorData, cause?: unknown): WirecolError {
  return new WirecolError(kind, reason, place, cause === undefined ? { advice } : { advice, cause });
}

export function toErrorData({ kind, reason, place, advice }: ErrorData): ErrorData {
  return { kind, reason, place, advice };
}

export function isDataError(error: unknown): error is WirecolError {
  return error instanceof WirecolError && error.kind === "data";
}

function knownParts({ file, record, offset, path, line, column }: ErrorPlace): ErrorPlace {
  const parts = Object.entries({ file, record, offset, path, line, column });
  return Object.fromEntries(parts.filter(([, value]) => value !== undefined));
}

/** Spells a place as `a.proto:3:7` or `data.bin, record 2, byte 40, field user.name`. */
export function describePlace({ file, record, offset, path, line, column }: ErrorPlace): string {
  const source = file === undefined && line !== undefined ? [`line ${line}`, column] : [file, line, column];
  const parts = [
    source.filter((part) => part !== undefined).join(":"),
    record !== undefined && `record ${record}`,
    offset !== undefined && `byte ${offset}`,
    path && `field ${path}`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function withPlace(place: ErrorPlace, text: string): string {
  const where = describePlace(place);
  return where ? `${where}: ${text}` : text;
}
