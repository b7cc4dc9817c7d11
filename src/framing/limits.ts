/** The most bytes of a damaged range that are kept for the report. */
export const MAX_DAMAGE_BYTES = 2 ** 24;

/** How far ahead the search for sound frames looks from one place. Reading cannot resume at a larger record. */
export const MAX_LOOKAHEAD_BYTES = 2 ** 24;

/** What a record that is known by its signature may expand to. Each thread may hold one, and a copy while it grows. */
export const MAX_EXPANDED_BYTES = 2 ** 28;
