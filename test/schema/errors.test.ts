import { expect, test } from "vitest";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf, protoc } from "./protoc.ts";

const P3 = 'syntax = "proto3";';
const E23 = 'edition = "2023";';
const E24 = 'edition = "2024";';
const OPTION =
  'import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { optional int32 o = 5000; }';

/** Each text, with ^ where the error must point; the message; and the text of b.proto, if there is one. */
const CASES: [string, RegExp, string?][] = [
  ["message M {}\n^/* open", /never closed/],
  ['option java_package = ^"open\n";', /not closed/],
  ["message M { optional int32 a = ^09; }", /octal/],
  ["message M { optional int32 a = 1^x; }", /after a number/],
  ["syntax = ^“proto3”;", /U\+201C/],
  ["message M { optional int32 gr^öße = 1; }", /only ASCII/],
  ['syntax = ^"proto4";', /Unknown syntax/],
  ['edition = ^"2019";', /Unknown edition/],
  [`package a; ^${P3}`, /first statement/],
  ["package a; ^package b;", /already has a package/],
  ["message M {\n  optional int32 a = 1\n^}", /Expected ";", found "}"/],
  ["message M {^", /the end of the file/],
  ["message M { ^int32 a = 1; }", /is proto2/],
  [`${P3} message M { ^required int32 a = 1; }`, /no required/],
  [`${P3} message M { int32 a = 1 [^default = 1]; }`, /no declared defaults/],
  [`${P3} message M { ^extensions 1; }`, /no extension ranges/],
  [`${P3} message M { ^group G = 1 {} }`, /Only proto2/],
  [`${P3} enum E { A = ^1; }`, /must be 0/],
  [`${P3} import "b.proto"; message M { E ^e = 1; }`, /closed enum/, "enum E { A = 0; }"],
  [`${P3} import "b.proto"; extend B { int32 ^e = 1; }`, /only for options/, "message B { extensions 1; }"],
  ["message M { optional group ^g = 1 {} }", /capital/],
  ["message M { optional int32 a = ^0; }", /from 1 to/],
  ["message M { optional int32 a = ^536870912; }", /from 1 to/],
  ["message M { optional int32 ^a = 19000; }", /19000 to 19999/],
  ["message M { optional int32 a = ^4294967297; }", /32 bits/],
  ["message M { optional int32 a = 1; optional int32 b = ^1; }", /"b" has the number 1, and so does "a"/],
  ["message M { optional int32 a = 1; optional int32 ^a = 2; }", /"M.a" is already defined/],
  ['import "b.proto"; message ^M {}', /already defined in b.proto/, "message M {}"],
  ['import "b.proto"; package ^M;', /already defined in b.proto/, "message M {}"],
  ["enum E { A = 0; } enum F { ^A = 0; }", /share the scope/],
  ["enum E { A = 0; B = ^0; }", /allow_alias/],
  ["enum ^E {}", /at least one value/],
  ["enum E { A = ^3; reserved 1 to 3; }", /3 is reserved/],
  ["message M { reserved 2 to 4; optional int32 a = ^4; }", /4 is reserved/],
  ['message M { reserved "a"; optional int32 ^a = 4; }', /"a" is reserved/],
  ["message M { extensions 2 to max; optional int32 a = ^9; }", /left to extensions/],
  ["message M { extensions 2 to 5; reserved ^5; }", /already left to extensions/],
  ["message M { extensions ^5 to 2; }", /ends before/],
  ["message M { extensions ^0; }", /within 1 to/],
  ["message M { oneof ^o {} }", /at least one field/],
  ["message M { oneof o { ^repeated int32 a = 1; } }", /cannot have a label/],
  ["message M { oneof o { ^map<int32, M> a = 1; } }", /A map cannot/],
  ["message M { map<^float, M> a = 1; }", /key of a map/],
  ["message M { map<^bytes, M> a = 1; }", /key of a map/],
  ["enum E { A = 0; } message M { map<^E, M> a = 1; }", /key of a map/],
  ["enum E { A = 1; } message M { map<int32, E> ^a = 1; }", /first value/],
  ["message M { map<int32, M> a = 1; message ^AEntry {} }", /already defined/],
  ["message M { map<int32, M> a = 1; optional ^AEntry b = 2; }", /entry type/],
  ["message M { map<int32, M> a = 1; repeated ^AEntry b = 2; }", /entry type/],
  ["message Money {} message M { optional ^Mony a = 1; }", /Unknown type "Mony". Nearest: Money/],
  ["package a.b; message M { optional ^a.b a = 1; }", /not a type/],
  ["package a; message T {} message M { message a {} optional ^a.T t = 1; }", /Write ".a.T"/],
  ["message M { optional ^B b = 1; }", /b.proto, which this file does not import/, "message B {}"],
  ['import ^"gone.proto";', /"gone.proto" is not among/],
  ['import ^"a.proto";', /cycle: a.proto -> a.proto/],
  ['import ^"b.proto";', /cycle: b.proto -> a.proto -> b.proto/, 'import "a.proto";'],
  ['import "b.proto"; import ^"b.proto";', /imported twice/, ""],
  ["message M { optional int32 a = 1 [default = ^2147483648]; }", /not a value of its type/],
  ["message M { optional uint64 a = 1 [default = ^-1]; }", /not a value of its type/],
  ["message M { optional uint64 a = 1 [default = ^18446744073709551616]; }", /not a value of its type/],
  ["message M { optional bool a = 1 [default = ^yes]; }", /not a value of its type/],
  ["enum E { A = 0; } message M { optional E a = 1 [default = ^B]; }", /not a value of its type/],
  ["message M { repeated int32 a = 1 [default = ^1]; }", /cannot have a default/],
  ['message M { optional bytes a = 1 [default = ^"\\q"]; }', /invalid escape/],
  ["message M { repeated string ^a = 1 [packed = true]; }", /cannot be packed/],
  ["message M { extensions 1; } extend M { optional int32 a = ^2; }", /does not leave the number 2/],
  ["message M { extensions 1; } extend M { optional M a = 1; optional M b = ^1; }", /both extend/],
  ["enum E { A = 0; } extend ^E { optional int32 a = 2; }", /not a message/],
  ["message M {} service S { rpc R(M) returns (^N); }", /Unknown type "N"/],
  ["option ^java_pakage = 'a';", /Nearest: java_package/],
  ["option ^java_package = 1;", /expected a string/],
  ["option java_package = 'a'; option ^java_package = 'b';", /already set/],
  ["option ^(nope) = 1;", /Unknown extension "nope"/],
  [`${OPTION} option ^(o) = 2147483648;`, /Option "\(o\)"/],
  [`${OPTION} option ^(o).x = 1;`, /singular message/],
  [`${OPTION} message M { option ^(o) = 1; }`, /extends google.protobuf.FileOptions/],
  ["message M { option ^map_entry = true; }", /map<key, value>/],
  ["option ^features.enum_type = OPEN;", /only editions/],
  [`${E23} message M { ^optional int32 a = 1; }`, /field_presence/],
  [`${E23} message M { reserved ^"a"; }`, /without quotes/],
  [`${E23} message M { option ^features.field_presence = IMPLICIT; }`, /this kind of declaration/],
  [`${E23} message M { repeated int32 ^a = 1 [packed = true]; }`, /repeated_field_encoding/],
  [`${E23} message M { M ^a = 1 [features.field_presence = IMPLICIT]; }`, /implicit presence/],
  [`${E23} message M { int32 ^a = 1 [features.field_presence = IMPLICIT, default = 1]; }`, /implicit presence/],
  [`${E23} message M { int32 ^a = 1 [features.message_encoding = DELIMITED]; }`, /message_encoding/],
  [`${E23} import ^option "b.proto";`, /needs edition 2024/, ""],
  [`${E24} import ^weak "b.proto";`, /import option/, ""],
  [`${E24} import option "b.proto"; message M { ^B b = 1; }`, /does not import/, "message B {}"],
  [`${E24} import "b.proto"; message M { ^B b = 1; }`, /is local/, `${E24} local message B {}`],
  [`${E24} import "b.proto"; message M { ^B.C b = 1; }`, /is local/, `${E24} message B { message C {} }`],
];

test.each(CASES)("%s", (marked, message, other) => {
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
