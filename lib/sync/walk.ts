import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, posix } from "node:path";
import { FolderWalk } from "../offline/folders.ts";
import { causeOf, filterOf, type NamePatterns } from "../offline/inputs.ts";
import { STATUS_COMMANDS, withoutInternalFiles } from "../systems/index.ts";
import { denialByName, isCredentialPath, isDeniedFolder } from "./deny.ts";

export interface LocalFile {
  /** Where it goes in the bucket, below the host's prefix. */
  path: string;
  /** Where it is on this machine. */
  location: string;
  stats: Pick<Stats, "size" | "mtimeMs" | "ctimeMs" | "ino">;
  /** Its folder, or one above, holds a DAG file or a braindump. */
  inWorkflow: boolean;
  linksToCredential?: boolean;
}

export interface Tree {
  files: LocalFile[];
  /** The files that mark a folder as one that a status command is run for. */
  marks: { folder: string; name: string }[];
  unreadable: { path: string; cause: string }[];
}

const NOT_UTF8 = "its name is not UTF-8, as a key in the bucket must be";
const FOLDER_MARKS = STATUS_COMMANDS.flatMap(({ perFolder }) => perFolder?.mark ?? []);
export const WORKFLOW_MARK = /\.dag$|^braindump\.(yml|txt)$/;

/** Follows links, as the offline command does. */
export async function walk(root: string, patterns: NamePatterns): Promise<Tree> {
  const [isWanted, isEntered] = await Promise.all([filterOf(patterns), filterOf({ exclude: patterns.exclude })]);
  const tree: Tree = { files: [], marks: [], unreadable: [] };
  const realRoot = realpathSync(root);

  const folders = new FolderWalk(() => tree.files.length);

  function enter(folder: string, isLink: boolean, inWorkflow: boolean): void {
    folders.enter(join(root, folder), isLink, (real) => {
      try {
        list(folder, real, inWorkflow);
      } catch (error) {
        if (folder === "") throw error;
        tree.unreadable.push({ path: folder, cause: causeOf(error) });
      }
    });
  }

  function list(folder: string, real: string, belowWorkflow: boolean): void {
    const names = withoutInternalFiles(readdirSync(real)).sort();
    const inWorkflow = belowWorkflow || names.some((name) => WORKFLOW_MARK.test(name));
    for (const name of FOLDER_MARKS) if (names.includes(name)) tree.marks.push({ folder, name });
    for (const name of names) {
      const path = posix.join(folder, name);
      const location = join(root, path);
      let isFolder = false;
      try {
        if (!isEntered(path)) continue;
        const entry = lstatSync(location);
        const stats = entry.isSymbolicLink() ? statSync(location) : entry;
        isFolder = stats.isDirectory();
        const isLinked = entry.isSymbolicLink() || real !== join(realRoot, folder);
        const linksToCredential = isLinked && !isFolder && isCredentialPath(realpathSync(location));
        const { size, mtimeMs, ctimeMs, ino } = stats;
        if (isFolder && !isDeniedFolder(name)) enter(path, entry.isSymbolicLink(), inWorkflow);
        if (stats.isFile() && isWanted(path)) {
          tree.files.push({ path, location, stats: { size, mtimeMs, ctimeMs, ino }, inWorkflow, linksToCredential });
        }
      } catch (error) {
        const wouldBeRead = isFolder || (isWanted(path) && denialByName(path) === null);
        if (wouldBeRead) tree.unreadable.push({ path, cause: name.includes("\ufffd") ? NOT_UTF8 : causeOf(error) });
      }
    }
  }

  enter("", false, false);
  folders.followLinks();
  return tree;
}
