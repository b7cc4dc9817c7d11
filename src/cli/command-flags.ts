/** What each command gets from its command line. */
import type { Flags } from "./flags.ts";

export type SurveyFlags = Flags & {
  readonly as?: string[];
  readonly depth?: number;
  readonly json?: boolean;
};

export type ConvertFlags = Flags & { readonly quiet?: boolean };

export type HeadFlags = Flags & { readonly lines?: number; readonly expanded?: boolean };

export type InspectFlags = SurveyFlags & {
  readonly records?: number;
  readonly all?: boolean;
  readonly at?: number;
  readonly proto?: string | true;
};

export type SchemaFlags = Flags & {
  readonly find?: string;
  readonly depth?: number;
  readonly json?: boolean;
  readonly descriptorSet?: boolean;
};
