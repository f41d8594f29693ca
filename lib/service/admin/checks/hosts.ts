import { allEntries } from "../../../core/dataset.ts";
import { SAME_LOGS_TWICE, UNREAD_FILES } from "../../../core/file-flaws.ts";
import type { FileRecord } from "../../../core/file-record.ts";
import { fileCaveats } from "../../../questions/caveats.ts";
import { inParallel } from "../../../util/concurrency.ts";
import { listFileRecords } from "../../store/file-records.ts";
import { hiddenHosts } from "../../store/host-settings.ts";
import { storedDataset } from "../../store/stored-dataset.ts";
import type { Deployment } from "../deployment.ts";
import { type KnownHost, knownHosts } from "../hosts.ts";
import { failed, howMany, type Outcome, span, unless, warning } from "./check.ts";

const SILENCE_SECONDS = 86_400;

async function hostProblems(deployment: Deployment, { host, lastUpload, timezone }: KnownHost, now: number) {
  const onHost = `Run jobtrail doctor --host ${host} there, and look at its sync.`;
  if (lastUpload === null) return [warning(`${host} has never uploaded`, onHost)];

  const paths = { refused: [] as string[], partial: [] as string[], assumed: [] as string[] };
  let logs = 0;
  const files = allEntries<FileRecord>((after) => listFileRecords(deployment, host, { after, limit: 1000 }));
  for await (const { path, status, system, timezoneAssumed } of files) {
    if (system !== null) logs++;
    if (status === "refused" || status === "partial") paths[status].push(path);
    if (system !== null && timezoneAssumed) paths.assumed.push(path);
  }
  const see = (status: string) => `jobtrail files --host ${host} --status ${status} says why.`;
  const setZone = `Run ${timezone === null ? `jobtrail host add ${host} --timezone ZONE, then ` : ""}jobtrail host rebuild ${host}.`;
  return [
    now - lastUpload > SILENCE_SECONDS && warning(`${host} last uploaded ${span(now - lastUpload)} ago`, onHost),
    logs === 0 && warning(`None of the files of ${host} is a log`, "Check which folder it uploads."),
    paths.refused.length > 0 && warning(`Refused files of ${host}: ${howMany(paths.refused)}`, see("refused")),
    paths.partial.length > 0 && warning(`Partly read files of ${host}: ${howMany(paths.partial)}`, see("partial")),
    paths.assumed.length > 0 && warning(`Logs of ${host} assumed to be in UTC: ${howMany(paths.assumed)}`, setZone),
  ];
}

export async function checkHosts(deployment: Deployment, now: number): Promise<Outcome[]> {
  const hidden = await hiddenHosts(deployment);
  const hosts = (await knownHosts(deployment)).filter(({ host }) => !hidden.includes(host));
  if (hosts.length === 0) return [warning("No host has uploaded", "Begin with jobtrail host add.")];
  const problems = await inParallel(hosts, (host) => hostProblems(deployment, host, now), 4);
  const caveats = await fileCaveats(storedDataset(deployment), { hosts: hosts.map(({ host }) => host) });
  const others = caveats.map(({ kind, host, message }) =>
    kind === SAME_LOGS_TWICE
      ? failed(message, "Totals over both hosts stay doubled until one is hidden.")
      : kind !== UNREAD_FILES && warning(`${host}: ${message}`, `Answers carry the caveat ${kind}.`),
  );
  return unless([...problems.flat(), ...others], `Uploading: ${hosts.length}`);
}
