/** The frame that ends a response of gRPC-Web or Connect, and says whether the call succeeded. */
import { signatureAt } from "../compression/codecs.ts";
import { InflateCodec } from "../compression/inflate.ts";
import { ByteList } from "./bytes.ts";
import type { DamageCause } from "./types.ts";

/** The bits of a frame's first byte. */
const FLAG = { compressed: 0x01, connectEnd: 0x02, webTrailer: 0x80 };
export const MAX_TRAILER_BYTES = 2 ** 20;
const OPEN_BRACE = 0x7b;
const SHOWN_CHARACTERS = 200;

export function isTrailerFlag(flag: number): boolean {
  const kind = flag & ~FLAG.compressed;
  return kind === FLAG.connectEnd || kind === FLAG.webTrailer;
}

/** Connect's is a JSON object, and gRPC-Web's starts with the name of a header. */
export function mayStartTrailer(flag: number, byte: number): boolean {
  if (flag & FLAG.compressed) return byte === 0x1f || byte === 0x78 || byte === 0x28;
  return flag === FLAG.connectEnd ? byte === OPEN_BRACE : /[a-z]/i.test(String.fromCharCode(byte));
}

/** `null` if the call succeeded. A cause with `isFailedCall` is that of a sound trailer. */
export function judgeTrailer(flag: number, payload: Uint8Array): DamageCause | null {
  const bytes = flag & FLAG.compressed ? inflate(payload) : payload;
  const text = bytes && new TextDecoder().decode(bytes);
  const failure = text === undefined ? undefined : flag & FLAG.connectEnd ? connectFailure(text) : webFailure(text);
  if (failure === null) return null;
  if (failure === undefined) {
    const reason = "The frame that ends the response has no status that can be read, as text or from gzip or deflate.";
    return { kind: "data", reason };
  }
  const message = failure.message ? ` (${JSON.stringify(failure.message.slice(0, SHOWN_CHARACTERS))})` : "";
  const reason = `The call failed with ${failure.status}${message}, so its messages may be incomplete.`;
  return { kind: "data", reason, isFailedCall: true };
}

/** `null` stands for success, and `undefined` for a trailer that says neither. */
type Failure = { readonly status: string; readonly message?: string } | null | undefined;

function webFailure(headers: string): Failure {
  const status = /^grpc-status:[ \t]*(\d{1,9})[ \t]*$/im.exec(headers)?.[1];
  if (status === undefined) return undefined;
  const message = /^grpc-message:[ \t]*(.*)/im.exec(headers)?.[1].replaceAll("%20", " ");
  return Number(status) === 0 ? null : { status: `grpc-status ${status}`, message };
}

function connectFailure(json: string): Failure {
  try {
    const { error } = JSON.parse(json) as { error?: { code?: unknown; message?: unknown } | null };
    if (error === undefined || error === null) return null;
    const code = typeof error.code === "string" && /^\w{1,32}$/.test(error.code) ? error.code : "unknown";
    return { status: `the code ${code}`, message: typeof error.message === "string" ? error.message : undefined };
  } catch {
    return undefined;
  }
}

function inflate(payload: Uint8Array): Uint8Array | undefined {
  const format = signatureAt(payload, 0, payload.length);
  if (format !== "gzip" && format !== "zlib") return undefined;
  const [codec, output] = [new InflateCodec(format), new ByteList()];
  try {
    for (const piece of codec.push(payload)) {
      output.append(piece);
      if (output.length > MAX_TRAILER_BYTES) return undefined;
    }
    codec.finish();
    return output.view();
  } catch {
    return undefined;
  }
}
