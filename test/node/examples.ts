import protobuf from "protobufjs";

const SequenceExample = protobuf
  .parse(`syntax = "proto3";
    message SequenceExample { Features context = 1; Lists lists = 2; }
    message Features { map<string, Feature> feature = 1; }
    message Lists { map<string, List> list = 1; }
    message List { repeated Feature feature = 1; }
    message Feature { oneof kind { Bytes bytes = 1; Floats floats = 2; Ints ints = 3; } }
    message Bytes { repeated bytes value = 1; }
    message Floats { repeated float value = 1; }
    message Ints { repeated int64 value = 1; }`)
  .root.lookupType("SequenceExample");

export const ints = (...value) => ({ ints: { value } });
export const bytes = (...values) => ({ bytes: { value: values.map((value) => Buffer.from(value)) } });
export const floats = (...value) => ({ floats: { value } });
export const example = (feature, list) =>
  SequenceExample.encode({ context: { feature }, lists: list && { list } }).finish();
