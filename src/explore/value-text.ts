import { viewOf } from "../bytes.ts";
import { bytesToText, scalarText } from "../columns/text.ts";
import { timeText } from "../columns/time.ts";
import { NUMBER_FORMATS, type NumberType } from "../schema/field-types.ts";
import type { FieldModel } from "../schema/model.ts";
import { PayloadEvidence } from "./value-evidence.ts";

/** 2001 to 2049: a number in this range of seconds, or the like in a finer unit, is probably a time. */
const FIRST_SECOND = 1e9;
const LAST_SECOND = 2.5e9;

export function hexText(bytes: Uint8Array, separator: string = ""): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(separator);
}

/** A string in quotes; bytes likewise if they are clean text, else in hex. */
export function payloadText(bytes: Uint8Array, isString: boolean): string {
  const evidence = new PayloadEvidence();
  if (!isString) evidence.add(bytes, viewOf(bytes), 0, bytes.length, false);
  return evidence.controls === 0 ? `"${bytesToText(bytes)}"` : `0x${hexText(bytes)}`;
}

export function numberText(value: number | bigint, { type, enum: named }: FieldModel): string {
  return scalarText(NUMBER_FORMATS[type as NumberType].column, value, named?.names);
}

/** The time that a number would be as seconds, or thousandths and so on, since 1970, if that is a likely one. */
export function likelyTime(value: number | bigint): string | undefined {
  const seconds = [1, 1e3, 1e6, 1e9]
    .map((perSecond) => Number(value) / perSecond)
    .find((candidate) => candidate >= FIRST_SECOND && candidate < LAST_SECOND);
  return seconds === undefined ? undefined : timeText("timestamp", Math.floor(seconds), 0);
}
