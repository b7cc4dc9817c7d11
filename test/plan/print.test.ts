import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { proto2, proto3 } from "../decoder/support/examples.ts";

const schema = proto3(`
  message Item { string sku = 1; double price = 2; repeated Item parts = 3; }
  message M { int32 id = 1; repeated Item items = 2; map<string, int64> counts = 3; oneof c { bool a = 4; bool b = 5; } }`);

test("the plan shows the columns, and what is done with each field", () => {
  const fields = ["price", "parts", '/counts["x"] as x', "/a"];
  expect(compile({ schema, message: "M", rows: "items", fields }).printPlan()).toBe(`columns
  "price": float64
  "parts": list<message>
  "x": int64? (from the ancestor at level 0)
  "/a": bool? (from the ancestor at level 0)
records: M
  2 items[]: Item
    2 price: double
    3 parts: checked as Item
    3 parts[]: bytes
    (1 skipped)
  3 counts[key="x"]: M.CountsEntry?
    2 value: int64
    (1 skipped)
  4 a in oneof c: bool?
  5 b in oneof c: only clears the others
  (1 skipped)
checked types
  Item
`);
});

test("the code is a module in the text format, and holds no key or column name", () => {
  const code = compile({ schema, message: "M", fields: ['counts["secret)"] as "secret(("', "items"] }).printCode();
  expect(code).toMatch(/^\(module\b.*\(func .*check\.Item/s);
  expect(code.split("(").length).toBe(code.split(")").length);
  expect(code).not.toContain("secret");
});

/** After a deliberate change to the generator, run `npx vitest run test/plan/print.test.ts -u` and review the diff. */
test("the code for the main kinds of field is as last reviewed", async () => {
  const kinds = proto2(`
    enum Color { RED = 0; BLUE = 1; }
    message Point { optional double x = 1; optional Point next = 2; }
    message M {
      optional sint64 number = 1; optional google.protobuf.StringValue text = 2; optional Color color = 3;
      repeated int32 packed = 4 [packed = true];
      repeated Point points = 5; map<string, bool> flags = 6; oneof choice { fixed32 read = 7; bytes rival = 8; }
      optional uint32 skipped = 9;
    }`);
  const fields = ["number", "text", "color", "packed", "points", 'flags["a"]', "read"];
  await expect(compile({ schema: kinds, message: "M", fields }).printCode()).toMatchFileSnapshot("generated-code.wat");
});
