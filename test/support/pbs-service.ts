import fc from "fast-check";
import { expect } from "vitest";
import { filesClient } from "../../lib/client/files.ts";
import { jobQuestion, listJobs } from "../../lib/questions/jobs.ts";
import { siteReport } from "../../lib/questions/report.ts";
import { USAGE_KEYS, usage } from "../../lib/questions/usage/usage.ts";
import { nodesQuestion } from "../../lib/systems/pbs/questions/nodes.ts";
import { read } from "./read.ts";

const ALL = { limit: 1000 };

/** Uploads each `{path, content, modified}` as it grows, cut at random bytes, with the files in a random order. */
export async function uploadInPieces(service, host, files, seed, cutsOfEach = 2) {
  const numbers = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: files.length * (2 * cutsOfEach + 1) });
  const below = (limit) => numbers.pop() % limit;
  const growing = files.map((file) => {
    const bytes = Buffer.from(file.content);
    const cuts = Array.from({ length: cutsOfEach }, () => below(bytes.length + 1)).sort((a, b) => a - b);
    return { ...file, versions: [...cuts.map((cut) => bytes.subarray(0, cut)), bytes] };
  });
  for (let left = growing; left.length > 0; left = left.filter(({ versions }) => versions.length > 0)) {
    const { path, versions, modified } = left[below(left.length)];
    await service.upload(host, path, versions.shift(), { mtime: modified, timezone: "UTC" });
    await service.caughtUp();
  }
}

/** Every route that PBS feeds answers as the offline queries do on `files`. Returns the jobs. */
export async function expectOfflineAnswers(service, host, files, { fates = true } = {}) {
  const reading = await read(files, { host });
  const { dataset } = reading;
  const ask = (route, query = "") => service.get(`/v1/${route}?host=${host}${query}`);
  const { jobs } = await listJobs(dataset, [host], ALL);
  expect(await service.all(`/v1/jobs?host=${host}`, "jobs")).toEqual(jobs);
  expect(await ask("report")).toEqual(await siteReport(dataset, [host]));
  expect(await ask("nodes", "&limit=1000")).toEqual({
    ...(await filesClient(reading).whole(nodesQuestion, {})),
    next: null,
  });
  for (const by of USAGE_KEYS) {
    expect(await ask("usage", `&by=${by}&limit=1000`)).toEqual(
      await usage(dataset, [host], Date.now() / 1000, { by, ...ALL }),
    );
  }
  for (const { id } of jobs) {
    const job = await service.get(`/v1/jobs/${host}/pbs/${encodeURIComponent(id)}`);
    expect(job).toEqual(await filesClient(reading).whole(jobQuestion, { host, system: "pbs", id }));
  }
  if (fates) {
    const byPath = (list) =>
      new Map(list.map(({ path, status, format, problems }) => [path, { status, format, problems }]));
    expect(byPath((await ask("files")).files)).toEqual(byPath(reading.files));
  }
  return jobs;
}
