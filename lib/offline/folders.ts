import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Lets a walk follow links, as a mirror does, and still see each folder once. Links wait until the real folders have
 * been walked, so that a file keeps its real path. A folder that gave nothing may be walked again through a link, as
 * the link's path may match patterns that the folder's does not.
 */
export class FolderWalk {
  private readonly walked = new Set<string>();
  /** By where the link itself really is. Iterating a Map also visits what is added meanwhile. */
  private readonly links = new Map<string, () => void>();

  constructor(private readonly filesFound: () => number) {}

  enter(location: string, isLink: boolean, walk: (real: string) => void): void {
    const real = realpathSync(location);
    const visit = () => {
      if (this.walked.has(real)) return;
      const before = this.filesFound();
      walk(real);
      if (this.filesFound() > before) this.walked.add(real);
    };
    const link = isLink && join(realpathSync(dirname(location)), basename(location));
    if (!link) visit();
    else if (!this.links.has(link)) this.links.set(link, visit);
  }

  followLinks(): void {
    for (const visit of this.links.values()) visit();
  }
}
