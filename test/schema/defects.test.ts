import { describe, expect, test } from "vitest";
import { compile } from "../../src/index.ts";
import { Schema } from "../../src/schema/schema.ts";
import { decodeProto } from "../../src/tensor/index.ts";
import { errorOf } from "../support/errors.ts";
import { filesOf, namesOf, onlyFiles, protoc, shapeOf } from "./protoc.ts";

const P3 = 'syntax = "proto3";';
const DESCRIPTOR = 'import "google/protobuf/descriptor.proto";';
const refusal = (schema, name) => errorOf(() => schema.message(name));
const without = (files, ...names) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !names.includes(name)));

describe("missing imports", () => {
  const FILES = {
    "rules/rules.proto": `package rules; ${DESCRIPTOR} message Rule { optional int32 min = 1; }
      extend google.protobuf.FieldOptions { optional Rule rule = 5000; }`,
    "money/money.proto": `${P3} package money; message Money { int64 cents = 1; }`,
    "geo/geo.proto": `${P3} package geo; enum Country { NONE = 0; }`,
    "spare.proto": `${P3} message Spare {}`,
    "shop/user.proto": `${P3} package shop;\nimport "geo/geo.proto";\nmessage User { map<string, geo.Country> homes = 1; }`,
    "shop/other.proto": `${P3} package shop; import "spare.proto"; message Other { Spare spare = 1; }`,
    "shop/order.proto": `${P3} package shop; import "shop/user.proto"; import "shop/other.proto";
import "rules/rules.proto";
import "money/money.proto";
message Order { money.Money total = 1; User user = 2; message Line { int32 n = 1; } enum State { NEW = 0; } }
message Note { repeated int32 id = 1 [(rules.rule).min = 1, packed = false]; Order.Line line = 2; Order.State state = 3; }
message Batch { repeated Order orders = 1; Batch next = 2; }
service Orders { rpc Pay(money.Money) returns (Note); }`,
  };
  const OWN = Object.keys(FILES).filter((name) => name.startsWith("shop/"));
  const partial = () => Schema.fromProto(Object.fromEntries(OWN.map((name) => [name, FILES[name]])));

  describe.each([
    ["text", partial],
    ["protoc's set", () => Schema.fromDescriptorSet(onlyFiles(protoc(FILES), ...OWN))],
    ["a set written from text", () => Schema.fromDescriptorSet(partial().toDescriptorSet())],
    ["the descriptors of text", () => Schema.fromDescriptors(partial().message("Note"))],
  ])("in %s", (_, load) => {
    test("leave the messages that do not need them as protoc has them", () => {
      const schema = load();
      expect(namesOf(schema)).toEqual(["shop.Note", "shop.Order.Line"]);
      expect(shapeOf(schema, "shop.Note")).toBe(shapeOf(Schema.fromDescriptorSet(protoc(FILES)), "shop.Note"));
      expect(schema.notices).toEqual([expect.stringContaining('"rules/rules.proto"')]);
    });

    test("make the others an error that lists all that they need", () => {
      const schema = load();
      expect(schema.unusableMessages().sort()).toEqual(["shop.Batch", "shop.Order", "shop.Other", "shop.User"]);
      expect(schema.registry.getMessage("shop.Order")).toBeUndefined();
      const { kind, message } = errorOf(() => compile({ schema, message: "Batch" }));
      expect(kind).toBe("schema");
      expect(message).toMatch(/money.Money".*geo.Country".*"money\/money.proto".*"geo\/geo.proto".*buf build/);
      expect(message).not.toMatch(/spare/i);
    });
  });

  test("the error has the places", () => {
    const error = refusal(partial(), "Order");
    expect(error).toMatchObject({ file: "shop/order.proto", line: 4, column: 17 });
    expect(error.reason).toContain('"money.Money" (shop/order.proto:4:17), "geo.Country" (shop/user.proto:3:28)');
    expect(error.reason).toContain('"geo/geo.proto" (shop/user.proto:2:8)');
  });

  test("an unusable message cannot be reached by way of one that is nested in it", () => {
    const { parent } = partial().message("Line");
    expect(errorOf(() => compile({ message: parent })).message).toMatch(/shop.Order cannot be used/);
  });

  test("decodeProto gives the same error", () => {
    const options = {
      bytes: [],
      messageType: "shop.Order",
      fieldNames: [],
      outputTypes: [],
      descriptorSource: partial(),
    };
    expect(errorOf(() => decodeProto(options)).message).toMatch(/shop.Order cannot be used/);
  });

  test("a set written without them is completed by a set that has them", () => {
    const schema = Schema.fromDescriptorSet([partial().toDescriptorSet(), protoc(FILES)]);
    expect(shapeOf(schema, "shop.Batch")).toBe(shapeOf(Schema.fromDescriptorSet(protoc(FILES)), "shop.Batch"));
  });

  test("a typo in a file that lacks no import is an error", () => {
    const files = {
      "a.proto": 'import "gone.proto";',
      "b.proto": 'import "a.proto"; message B { optional Typo t = 1; }',
    };
    expect(errorOf(() => Schema.fromProto(files)).message).toMatch(/b.proto:1:40: Unknown type "Typo"/);
    const passedOn = Schema.fromProto({ ...files, "a.proto": 'import public "gone.proto";' });
    expect(refusal(passedOn, "B").reason).toContain('"gone.proto" (a.proto:1:15)');
  });

  test("a short name is not given to a usable message when an unusable one has it too", () => {
    const schema = Schema.fromProto({
      "a.proto": "package a; message M {}",
      "b.proto": 'package b; import "gone.proto"; message M { optional X x = 1; }',
    });
    expect(refusal(schema, "M").message).toMatch(/2 messages are named "M".*a.M, b.M/);
  });

  test("an extension that lacks its type or its extendee is left out", () => {
    const schema = Schema.fromProto(`import "gone.proto"; message M { extensions 1 to 9; }
      message Held { optional Gone gone = 1; }
      extend M { optional int32 plain = 1; optional Gone direct = 2; optional Held held = 3; }
      extend Gone { optional int32 other = 1; }`);
    expect(schema.extensionsOf(schema.message("M")).map(({ name }) => name)).toEqual(["plain"]);
    expect(schema.notices[1]).toMatch(/unknown fields: direct, held.$/);
  });

  test("options are skipped only if they need what is missing", () => {
    const files = {
      "gone.proto": `edition = "2023"; import "own.proto"; extend Box { int32 more = 9; }`,
      "own.proto": `edition = "2023"; ${DESCRIPTOR} message Box { int32 n = 1; extensions 9; }
        extend google.protobuf.MessageOptions { Box box = 5000; }`,
      "a.proto": `edition = "2024"; import option "own.proto"; import option "gone.proto";
        message Kept { option (box).n = 1; } message Part { option (box).(more) = 1; }
        message Value { option (box) = { [more]: 1 }; }`,
    };
    const schema = Schema.fromProto(without(files, "gone.proto"));
    const { messageType } = filesOf(schema.toDescriptorSet(), schema)["a.proto"];
    expect(messageType.map(({ options }) => options)).toEqual([{ "[box]": { n: 1 } }, {}, {}]);
    const wrong = { ...without(files, "gone.proto"), "a.proto": files["a.proto"].replace("n = 1", "n = true") };
    expect(errorOf(() => Schema.fromProto(wrong)).message).toMatch(/Option "\(box\).n"/);
  });
});

describe("a name that is found while an import is missing", () => {
  const load = (type, missing) =>
    Schema.fromProto({
      "top.proto": "message Top { message Inner {} }",
      "common/money.proto": "package common; message Money {}",
      "shop/base/id.proto": "package shop.base; message Id {}",
      "shop/v1/near.proto": "package shop.v1; message Near {}",
      "shop/v1/m.proto": `package shop.v1; import "top.proto"; import "common/money.proto"; import "shop/base/id.proto";
        import "shop/v1/near.proto"; import "google/protobuf/any.proto"; import "${missing}";
        message M { message Own {} optional ${type} f = 1; }`,
    });

  test.each([
    ["Own", "gone.proto", "shop.v1.M.Own"],
    ["Near", "shop/v1/gone.proto", "shop.v1.Near"],
    [".Top", "gone.proto", "Top"],
    ["common.Money", "gone.proto", "common.Money"],
    ["common.Money", "common/gone.proto", "common.Money"],
    ["common.Money", "other/common/gone.proto", "common.Money"],
    ["base.Id", "shop/base/gone.proto", "shop.base.Id"],
    ["google.protobuf.Any", "google/api/gone.proto", "google.protobuf.Any"],
  ])("is taken: %s without %s", (type, missing, full) => {
    expect(load(type, missing).message("M").fields[0].message.typeName).toBe(full);
  });

  test.each([
    ["Top", "gone.proto", ".Top"],
    ["Top.Inner", "any/where.proto", ".Top.Inner"],
    ["common.Money", "shop/common/gone.proto", ".common.Money"],
    ["common.Money", "protos/shop/v1/common/gone.proto", ".common.Money"],
    ["base.Id", "v1/base/gone.proto", ".shop.base.Id"],
  ])("is not taken: %s without %s", (type, missing, full) => {
    const schema = load(type, missing);
    expect(refusal(schema, "M").reason).toContain(`write the full name with a dot first, as in "${full}"`);
    expect(Schema.fromDescriptorSet(schema.toDescriptorSet()).unusableMessages()).toEqual(["shop.v1.M"]);
  });

  test("is not taken if a file that the missing one could pass on has a nearer type", () => {
    const schema = Schema.fromProto({
      "m.proto": 'package shop; import "far.proto"; import "all.proto"; message M { optional common.Money f = 1; }',
      "far.proto": "package common; message Money {}",
      "near.proto": "package shop.common; message Money {}",
    });
    expect(schema.unusableMessages()).toEqual(["shop.M"]);
  });
});

describe("clashes", () => {
  const FILES = {
    "one.proto": "message Twin { message Only {} }\nenum Kind { A = 0; }\nmessage Free { extensions 1 to 9; }",
    "two.proto": "\nenum Twin { B = 0; }\nenum Sort { A = 0; }\nmessage UsesSort { optional Sort sort = 1; }",
    "user.proto": `import "one.proto"; message Direct { optional Twin t = 1; } message Nested { optional Twin.Only o = 1; }
      message Far { map<int32, Direct> all = 1; } message UsesKind { optional Kind kind = 1; }`,
  };

  test("only the messages that need the name are refused, with both places", () => {
    const schema = Schema.fromProto(FILES);
    const usable = ["Free", "UsesKind", "UsesSort"];
    expect(namesOf(schema)).toEqual(usable);
    expect(namesOf(Schema.fromDescriptorSet(schema.toDescriptorSet()))).toEqual(usable);
    const both = '"Twin" is defined at one.proto:1:9 and again at two.proto:2:6.';
    expect(schema.notices).toEqual([both]);
    for (const name of ["Twin", "Only", "Direct", "Nested", "Far"])
      expect(refusal(schema, name).reason).toContain(both);
  });

  test.each([
    ["number", "y = 1", /The extension 1 of Free is defined at x.proto:1:\d+ and again at y.proto/],
    ["name", "x = 2", /"x" is defined at x.proto:1:\d+ and again at y.proto/],
  ])("two extensions of one %s refuse the message that they extend", (_, second, message) => {
    const extending = (field) => `import "one.proto"; extend Free { optional int32 ${field}; }`;
    const schema = Schema.fromProto({ ...FILES, "x.proto": extending("x = 1"), "y.proto": extending(second) });
    expect(refusal(schema, "Free").reason).toMatch(message);
    expect(namesOf(schema)).toEqual(["UsesKind", "UsesSort"]);
  });
});
