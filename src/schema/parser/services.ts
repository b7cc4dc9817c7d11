import { create } from "@bufbuild/protobuf";
import {
  type MethodDescriptorProto,
  MethodDescriptorProtoSchema,
  MethodOptionsSchema,
  type ServiceDescriptorProto,
  ServiceDescriptorProtoSchema,
  ServiceOptionsSchema,
} from "@bufbuild/protobuf/wkt";
import { parseOptionStatement } from "./options.ts";
import type { Parser } from "./parser.ts";

/** Reads what follows the keyword `service`. */
export function parseService(parser: Parser): ServiceDescriptorProto {
  const service = parser.declare(create(ServiceDescriptorProtoSchema), { name: parser.start });
  service.name = parser.identifier("a service name");
  parser.block(() => {
    if (parser.accept("option")) parseOptionStatement(parser, service, ServiceOptionsSchema);
    else service.method.push(parseMethod(parser));
  });
  return service;
}

function parseMethod(parser: Parser): MethodDescriptorProto {
  const method = create(MethodDescriptorProtoSchema);
  const parseType = (streaming: "clientStreaming" | "serverStreaming", type: "inputType" | "outputType"): number => {
    parser.expect("(");
    if (parser.accept("stream")) method[streaming] = true;
    const { start } = parser;
    method[type] = parser.dottedName("a message name");
    parser.expect(")");
    return start;
  };
  parser.expect("rpc");
  const name = parser.start;
  method.name = parser.identifier("a method name");
  const type = parseType("clientStreaming", "inputType");
  parser.expect("returns");
  parser.declare(method, { name, type, output: parseType("serverStreaming", "outputType") });
  if (parser.accept(";")) return method;
  method.options = create(MethodOptionsSchema);
  parser.block(() => {
    parser.expect("option");
    parseOptionStatement(parser, method, MethodOptionsSchema);
  });
  return method;
}
