/** Expressions that DuckDB is given as they are, or with the SQL that a user would write for them. */

const SAME = [
  // Nulls
  ...["flag and big > 0", "flag or big > 0", "not flag", "flag = (u32 > 1)", "flag < true", "big is null"],
  ...[
    "big not in (1, 2)",
    "not big = 1 is null",
    "coalesce(big, i64)",
    "coalesce(f32, f64, 2.5)",
    "coalesce(digits, 'x')",
  ],
  // NaN, infinities and −0
  ...["f64 = f64", "f64 != real", "f64 > 1e308", "f64 < real", "f32 >= f64", "f64 = 0", "f32 in (0, 1.5)", "f32 = 0.1"],
  ...["f64 + real", "f32 * f32", "-f64", "f64 / real", "i64 / i32", "floor(f64)", "round(f64)", "round(f32)"],
  // The edges of 32 and 64 bits
  ...["i64 < u64", "u64 = big", "i32 <= u32", "u64 > 9223372036854775807", "i64 = -9223372036854775808", "u32 > -1"],
  ...["i64 > 9007199254740992.5", "u64 < 18446744073709551614.5", "i32 = 2.0", "i64 = f64", "u64 >= f64", "i32 = f32"],
  ...["u64 in (0, 18446744073709551615, 9223372036854775808)", "i64 + big", "i64 - big", "i64 * big", "-i64"],
  // Precedence
  ...["real - f64 - 1", "real / f64 * 2", "real + f64 * -real", "not flag and i32 > 0 or big < 0"],
  // Text
  ...["tag < loose", "tag >= 'té'", "tag in ('', 'a', 'it''s')", "tag like 't%'", "tag like '_'", "tag like '%a%b'"],
  ...[
    "tag not like '%_a'",
    "tag like '%!%' escape '!'",
    "tag like 'a!_b' escape '!'",
    "tag like '%\\%'",
    "tag like ''",
  ],
  // Times
  ...["start < stop", "start >= '1969-12-31T23:59:59.5Z'", "start = '1970-01-01'", "start - stop", "-wait"],
  ...[
    "wait > '-1.5s'",
    "start - stop < wait",
    "date(start)",
    "date(start) = '1969-12-31'",
    "date(start) <= date(stop)",
  ],
];

export const CHOSEN: readonly (readonly [text: string, sql: string])[] = [
  ...SAME.map((text) => [text, text] as const),
  ["int32(i64)", "i64::INTEGER"],
  ["int64(u64)", "u64::BIGINT"],
  ["int64(flag)", "flag::BIGINT"],
  ["int64(round(f64))", "round(f64)::BIGINT"],
  ["float32(f64)", "f64::FLOAT"],
  ["float32(i64)", "i64::FLOAT"],
  ["float64(u64)", "u64::DOUBLE"],
  ["float64(digits)", "digits::DOUBLE"],
  ["text(blob)", "decode(blob)"],
  ["text(date(start))", "strftime(start, '%Y-%m-%d')"],
  ["hex(i64)", "printf('%016x', (i64::HUGEINT & 18446744073709551615)::UBIGINT)"],
  ["timestamp(i32, 'ms')", "epoch_ms(i32)"],
  ["date(timestamp(i32, 's'))", "make_timestamp(i32 * 1000000::BIGINT)::DATE"],
  ["length(ints)", "len(ints)"],
  ["ints[1]", "ints[2]"],
  ["any(ints > big)", "big < ANY (SELECT unnest(ints))"],
  ["all(ints != big)", "big != ALL (SELECT unnest(ints))"],
  ["all(floats <= f32)", "f32 >= ALL (SELECT unnest(floats))"],
];
