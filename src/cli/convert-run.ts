import { convert } from "../node/convert.ts";
import type { ConvertFlags } from "./convert.ts";
import { toOptions } from "./flags.ts";

export async function run(inputs: string[], { explain, quiet, ...flags }: ConvertFlags): Promise<void> {
  await convert({ ...toOptions(flags), inputs });
}
