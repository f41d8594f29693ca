// The tests of this file run in order, on one copy of the released data folder.
import { createHash } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ListObjectsV2Command } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, it } from "vitest";
import { connectToFolder } from "../../lib/serve/connection.ts";
import { fileCursorKey, getCursor } from "../../lib/service/store/cursors.ts";
import { jobtrail, jobtrailJson } from "../support/cli.ts";
import { answerOf } from "./answers.ts";
import { differences } from "./compare.ts";
import { openApiBreaks } from "./openapi.ts";
import { released, serveReleasedData } from "./release.ts";

const { lastTick, opened, appended, syncNotes } = released("answers.json");
const HOSTS = ["cluster", "submit"];

let service: Awaited<ReturnType<typeof serveReleasedData>>;
beforeAll(async () => {
  service = await serveReleasedData();
});
afterAll(() => service?.stop());

const inCopy = (...parts: string[]) => join(service.folder, ...parts);

/** It asks again for a while, as totals may be refilled in the background. */
async function expectAnswers(answers) {
  await service.caughtUp();
  const compare = async ([route, before]) => differences(before, await answerOf(service, route, lastTick), route);
  const all = async () => (await Promise.all(Object.entries(answers).map(compare))).flat();
  await expect.poll(all, { timeout: 20_000, interval: 2000 }).toEqual([]);
}

/** The keys that a sync of both hosts writes, with these variables on the cluster. */
async function sync(clusterKey = {}) {
  const list = async () => {
    const { Contents } = await service.s3.send(new ListObjectsV2Command({ Bucket: "jobtrail" }));
    return Contents.map(({ Key, ETag, LastModified }) => `${Key} ${ETag} ${+LastModified}`);
  };
  const before = await list();
  for (const host of HOSTS) {
    const args = ["sync", inCopy("logs", host), "--host", host, "--timezone", "UTC", "--state", inCopy("notes")];
    const env = { ...service.env, ...(host === "cluster" && clusterKey) };
    expect(await jobtrail(args, { env })).toMatchObject({ code: 0 });
  }
  return (await list()).filter((object) => !before.includes(object)).map((object) => object.split(" ")[0]);
}

/** Notes name their folder by its path and each file by its inode, and a copy has others. */
function moveNotesToCopy(host: string) {
  const notes = JSON.parse(readFileSync(inCopy("notes", syncNotes[host]), "utf8"));
  for (const [path, entry] of notes.files) {
    const { ctimeMs, ino } = statSync(inCopy("logs", host, path));
    entry[0] = entry[0].split(" ").toSpliced(2, 2, ctimeMs, ino).join(" ");
  }
  const identity = JSON.stringify([inCopy("logs", host), "jobtrail", `logs/${host}/`]);
  const name = `sync-${createHash("sha256").update(identity).digest("hex").slice(0, 16)}.json`;
  writeFileSync(inCopy("notes", name), JSON.stringify(notes));
}

/** Reading a file again from its start gives the same answers, and shows only as a new source in its cursor. */
async function sourcesOf(keys: string[]) {
  const { clients, settings } = await connectToFolder(service.data);
  clients.dynamo.config.systemClockOffset = service.s3.config.systemClockOffset;
  const sourceOf = async (key: string) => {
    const [, host, ...parts] = key.split("/");
    const cursor = await getCursor({ ...clients, settings }, fileCursorKey({ host, path: parts.join("/") }));
    const { version, rereads } = cursor.body.file.source;
    return { version, rereads };
  };
  return Promise.all(keys.map(sourceOf)).finally(() => clients.dynamo.destroy());
}

it("finishes the open tick and the unfinished batch, and answers as the release does", () => expectAnswers(opened));

it("fills in HTCondor's core-hours from the released facts, those of a deleted log too", async () => {
  await service.caughtUp();
  const served = (query: string) => service.get(`/v1/usage?system=condor&${query}`);
  const offline = (path: string, zone: string) =>
    jobtrailJson(["usage", inCopy(path), "--system", "condor", "--timezone", zone], { env: service.env });

  const cluster = await served("host=cluster");
  expect(cluster.total.coreHours).toBeGreaterThan(0);
  expect(cluster.total).toEqual((await offline("unsynced", "Europe/Zurich")).total);

  const deleted = await service.all("/v1/jobs?host=submit&path=deleted.log", "jobs");
  const deletedHours = deleted.reduce((sum, job) => sum + (job.runningSeconds * (job.cpusRequested ?? 1)) / 3600, 0);
  const { coreHours } = (await offline("logs/submit", "UTC")).total;
  expect(deletedHours).toBeGreaterThan(0);
  expect((await served("host=submit")).total.coreHours).toBeCloseTo(coreHours + deletedHours, 6);

  const kindsOf = ({ caveats }) => caveats.map(({ kind }) => kind);
  expect(kindsOf(cluster)).toContain("gpus-unknown");
  expect(kindsOf(cluster)).not.toContain("refilling");
  expect(kindsOf(await served("month=2001-01"))).not.toContain("gpus-unknown");
});

it("keeps every route, parameter and field of the OpenAPI document", async () => {
  expect(openApiBreaks(released("openapi.json"), await service.get("/v1/openapi.json"))).toEqual([]);
});

it("honours the tokens, their hosts and their revocation", async () => {
  const { folderToken, clusterToken, revokedToken } = service.secrets;
  expect(service.connection.token).toBe(folderToken);
  expect((await service.get("/v1/hosts", clusterToken)).hosts).toMatchObject([{ host: "cluster" }]);
  expect((await service.request("/v1/hosts", revokedToken)).status).toBe(401);
});

it("resends nothing with sync's old notes", async () => {
  HOSTS.forEach(moveNotesToCopy);
  expect(await sync()).toEqual([]);
});

it("sends only the logs that grew, without the notes too, and reads on from where the release stopped", async () => {
  const grown = readdirSync(inCopy("later"), { recursive: true }).filter((path) =>
    statSync(inCopy("later", path)).isFile(),
  );
  for (const path of grown) {
    const { mtime } = statSync(inCopy("later", path));
    appendFileSync(inCopy(path), readFileSync(inCopy("later", path)));
    utimesSync(inCopy(path), mtime, mtime);
  }
  rmSync(inCopy("notes"), { recursive: true });
  const keys = grown.filter((path) => path.startsWith("logs")).sort();
  const sources = await sourcesOf(keys);
  expect((await sync(service.secrets.clusterKey)).sort()).toEqual(keys);
  // This upload names no zone, so the host's applies.
  const local = inCopy("unsynced/local-time.log");
  await service.upload("cluster", "local-time.log", readFileSync(local), { mtime: statSync(local).mtimeMs / 1000 });
  await expectAnswers(appended);
  expect(await sourcesOf(keys)).toEqual(sources);
});
