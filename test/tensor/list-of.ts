/** A tensor's elements as an array, with strings as text or in another encoding. */
export function listOf({ dtype, data, offsets }, encoding = "utf8") {
  if (dtype !== "string") return [...data];
  return Array.from(offsets.slice(1), (end, index) =>
    Buffer.from(data.subarray(offsets[index], end)).toString(encoding),
  );
}
