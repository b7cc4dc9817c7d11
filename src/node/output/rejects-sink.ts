import { type Destination, openSink, type Sink } from "./sink.ts";

/** The file of rejects, gzipped if its name says so. */
export async function openRejects(destination: Destination, threads: number | undefined): Promise<Sink> {
  if (!/\.gz$/i.test(destination.name)) return openSink(destination, "text");
  const { GzipSink } = await import("./gzip-sink.ts");
  return new GzipSink(openSink(destination, "binary"), threads);
}
