import type { WireRecord } from "../../src/explore/fault.ts";
import { guessModel, parseOverrides } from "../../src/explore/guess.ts";

export const asRecords = (messages: Uint8Array[]): WireRecord[] =>
  messages.map((data, index) => ({ data, start: 0, end: data.length, index, shift: 0, continues: false }));

export const guess = (messages: Uint8Array[], overrides: string[] = []) =>
  guessModel(async (visit) => asRecords(messages).forEach(visit), parseOverrides(overrides));
