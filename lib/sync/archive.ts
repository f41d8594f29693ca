import { createWriteStream } from "node:fs";
import { mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { logsIn } from "../parse/archive.ts";
import { type Chunks, decode } from "../parse/decode.ts";
import { FORMATS } from "../systems/index.ts";
import { denialByName, isCredentialPath } from "./deny.ts";
import { OpenFile } from "./open-file.ts";
import { type LocalFile, WORKFLOW_MARK } from "./walk.ts";

async function* copies(chunks: Chunks): Chunks {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

/**
 * Gives `use` the logs of a tar archive as files, which last until it returns: sending reads each more than once.
 * If the archive is damaged, `use` gets those before the damage, and then this throws.
 */
export async function withLogsOf(archive: LocalFile, use: (logs: LocalFile[]) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "jobtrail-"));
  const logs = new Map<string, Omit<LocalFile, "inWorkflow">>();
  let written = 0;
  const extract = async (file: OpenFile) => {
    const { chunks } = await decode(file.chunks());
    for await (const { path, modified, chunks: text } of logsIn(FORMATS, { path: archive.path, chunks })) {
      if (denialByName(path) !== null || isCredentialPath(join(path))) continue;
      const location = join(folder, String(written++));
      await pipeline(copies(text), createWriteStream(location));
      await utimes(location, modified, modified);
      logs.set(path, { path, location, stats: await stat(location) });
    }
  };
  try {
    const [extraction] = await Promise.allSettled([OpenFile.use(archive.location, extract)]);
    const workflows = [...logs.keys()].filter((path) => WORKFLOW_MARK.test(posix.basename(path))).map(posix.dirname);
    const isInWorkflow = (path: string) => workflows.some((workflow) => path.startsWith(`${workflow}/`));
    await use(Array.from(logs.values(), (log) => ({ ...log, inWorkflow: isInWorkflow(log.path) })));
    if (extraction.status === "rejected") throw extraction.reason;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
