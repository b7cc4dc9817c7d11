import { expect, test } from "vitest";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { INVALID_FILES } from "./invalid.ts";
import { protoc } from "./protoc.ts";

test.each(INVALID_FILES)("%s", (marked, message, other) => {
  const files = { ...(other === undefined ? {} : { "b.proto": other }), "a.proto": marked.replace("^", "") };
  const before = marked.slice(0, marked.indexOf("^")).split("\n");
  const error = errorOf(() => Schema.fromProto(files));
  expect(error.message).toMatch(message);
  expect(error).toMatchObject({
    kind: "schema",
    file: "a.proto",
    line: before.length,
    column: before.at(-1).length + 1,
  });
  expect(protoc(files), "protoc refuses it too").toBeUndefined();
});
