import type { Archive, ArchiveFormat, ArchiveInput } from "./types.ts";

/** Each reader is loaded when its format is met. */
export async function openArchive(format: ArchiveFormat, input: ArchiveInput): Promise<Archive> {
  return format === "tar"
    ? new (await import("./tar.ts")).TarArchive(input)
    : (await import("./zip.ts")).openZip(input);
}
