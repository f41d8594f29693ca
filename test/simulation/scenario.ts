import { CONDOR_STORIES } from "./condor-stories.ts";
import { OTHER_STORIES } from "./other-stories.ts";
import { SLURM_STORIES } from "./slurm-stories.ts";

const STORIES = { ...CONDOR_STORIES, ...OTHER_STORIES, ...SLURM_STORIES };

/** Those in which no file loses anything, so that the bucket alone can rebuild the host. */
const LOSSLESS = ["own logs beside a global log", "a gzip copy", "PBS daily files and a copy", "a workflow directory"];

/** One or two hosts, each with a story. In a rebuild, a host's zone and site are corrected halfway. */
export function scenario(dice) {
  return ["one", "two"].slice(0, dice.chance(0.25) ? 2 : 1).map((host) => {
    const name = dice.pick(Object.keys(STORIES));
    return { host, name, stories: STORIES[name](dice), rebuilt: LOSSLESS.includes(name) && dice.chance(0.4) };
  });
}
