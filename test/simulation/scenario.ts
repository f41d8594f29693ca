import { CONDOR_STORIES } from "./condor-stories.ts";
import { CRAB_STORIES } from "./crab-stories.ts";
import { OTHER_STORIES } from "./other-stories.ts";
import { SLURM_STORIES } from "./slurm-stories.ts";

const STORIES = { ...CONDOR_STORIES, ...OTHER_STORIES, ...CRAB_STORIES, ...SLURM_STORIES };

/** Those in which no file loses anything, so that the bucket alone can rebuild the host. */
const LOSSLESS = ["own logs beside a global log", "a gzip copy", "PBS daily files and a copy", "a workflow directory"];

/** One or two hosts, each with a story. In a rebuild, a host's zone and site are corrected halfway.
 * With `mayPack`, any story may go through `sync --pack`. */
export function scenario(dice, mayPack) {
  const hosts = ["one", "two"].slice(0, dice.chance(0.25) ? 2 : 1);
  const sharesTask = hosts.length > 1 && dice.chance(0.2);
  return hosts.map((host) => {
    const name = dice.pick(Object.keys(sharesTask ? CRAB_STORIES : STORIES));
    const story = { host, name, stories: STORIES[name](dice), rebuilt: LOSSLESS.includes(name) && dice.chance(0.4) };
    const rotates = name === "rotations that sync sees";
    const wholeRecords = name === "a log for each job";
    return { ...story, rotates, wholeRecords, packs: wholeRecords || (mayPack && !rotates) };
  });
}
