import { QueryError } from "./dataset.ts";

/** Matching takes time to the power of this. */
const MAX_WILDCARDS = 5;

/** Tests a name against a glob, such as `ttbar_*`. A name that is the pattern itself always passes. */
export async function namePattern(glob: string): Promise<(name: string) => boolean> {
  if ((glob.match(/\*+|\+/g)?.length ?? 0) > MAX_WILDCARDS) {
    throw new QueryError(`name may have at most ${MAX_WILDCARDS} wildcards`);
  }
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(glob.replace(/[()]/g, "\\$&"), { dot: true, bash: true, noextglob: true });
  return (name) => name === glob || matches(name);
}
