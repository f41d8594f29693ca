/** HTCondor job ads for tests: `adsText([completedAd("1.0")], "history")`. */
import { T0 } from "./condor-log.ts";

export const SECRET = "not-a-real-secret";

export const expression = (text: string) => ({ expression: text });

/** A job that waits in the queue. */
export function idleAd(id, attributes = {}) {
  const [ClusterId, ProcId] = id.split(".").map(Number);
  const QDate = attributes.QDate ?? T0;
  return {
    Arguments: `--password=${SECRET}`,
    ClusterId,
    EnteredCurrentStatus: QDate,
    Environment: `TOKEN=${SECRET}`,
    GlobalJobId: `submit.example.org#${id}#${QDate}`,
    JobStatus: 1,
    JobUniverse: 5,
    NumJobStarts: 0,
    Owner: "alice",
    ProcId,
    QDate,
    RemoteWallClockTime: 0,
    RequestCpus: 1,
    ...attributes,
  };
}

export function runningAd(id, attributes = {}) {
  const start = (attributes.QDate ?? T0) + 60;
  const run = { EnteredCurrentStatus: start, JobCurrentStartDate: start, JobStartDate: start, JobStatus: 2 };
  const slot = { MachineAttrGLIDEIN_Site0: "Site_A", RemoteHost: "slot1_1@wn01.example.org" };
  return idleAd(id, { ...run, ...slot, NumJobStarts: 1, NumShadowStarts: 1, ...attributes });
}

/** By default it waited for a minute and ran for ten. */
export function completedAd(id, attributes = {}) {
  const end = attributes.CompletionDate ?? (attributes.QDate ?? T0) + 660;
  const seconds = attributes.LastRemoteWallClockTime ?? 600;
  return runningAd(id, {
    CompletionDate: end,
    EnteredCurrentStatus: end,
    ExitBySignal: false,
    ExitCode: 0,
    JobCurrentStartDate: end - seconds,
    JobStatus: 4,
    LastRemoteWallClockTime: seconds,
    MemoryUsage: expression("((ResidentSetSize + 1023) / 1024)"),
    RemoteWallClockTime: seconds,
    ResidentSetSize: 750_000,
    ...attributes,
  });
}

/** What the schedd would hold of each job of a log, once that log is written. */
export function adsOfLog(events) {
  const ads = new Map();
  for (const { code, id, at, attributes } of events) {
    const ad = ads.get(id) ?? idleAd(id, { QDate: at });
    const status = { 1: 2, 4: 1, 5: 4, 9: 3, 12: 5, 13: 1 }[code];
    ads.set(id, ad);
    if (!status) continue;
    if (ad.JobStatus === 2) {
      ad.LastRemoteWallClockTime = at - ad.JobCurrentStartDate;
      ad.RemoteWallClockTime += ad.LastRemoteWallClockTime;
    }
    Object.assign(ad, { LastJobStatus: ad.JobStatus, JobStatus: status, EnteredCurrentStatus: at });
    if (code === 1) Object.assign(ad, { JobStartDate: ad.JobStartDate ?? at, JobCurrentStartDate: at });
    if (code === 1) ad.NumJobStarts++;
    if (code !== 5) continue;
    const { ReturnValue, TerminatedBySignal, TerminatedNormally } = attributes;
    Object.assign(ad, { ExitCode: ReturnValue, ExitSignal: TerminatedBySignal, ExitBySignal: !TerminatedNormally });
  }
  return [...ads.values()];
}

const given = (ad) => Object.entries(ad).filter(([, value]) => value !== undefined);

function longAd(ad) {
  const spelled = (value) =>
    typeof value === "string" ? `"${value.replaceAll('"', '\\"')}"` : (value.expression ?? value);
  return given(ad).reduce((text, [name, value]) => `${text}${name} = ${spelled(value)}\n`, "");
}

const jsonAd = (ad, indent = 0) =>
  JSON.stringify(ad, (_name, value) => (value?.expression ? `/Expr(${value.expression})/` : value), indent);

function xmlValue(value) {
  if (typeof value === "boolean") return `<b v="${value ? "t" : "f"}"/>`;
  if (typeof value === "number") return Number.isInteger(value) ? `<i>${value}</i>` : `<r>${value}</r>`;
  if (value.expression) return `<e>${value.expression}</e>`;
  const bytes = Buffer.from(value.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
  return `<s>${bytes.toString("latin1").replace(/[\x80-\xff]/g, (char) => `\\${char.charCodeAt(0).toString(8)}`)}</s>`;
}

const xmlAd = (ad) =>
  `<c>\n${given(ad).reduce((text, [name, value]) => `${text}    <a n="${name}">${xmlValue(value)}</a>\n`, "")}</c>\n`;

const banner = (ad) =>
  `*** ${ad.EpochWriteDate ? "EPOCH" : "Offset = 0"} ClusterId = ${ad.ClusterId} ProcId = ${ad.ProcId}\n`;

const WRITERS = {
  history: (ads) => ads.map((ad) => longAd(ad) + banner(ad)).join(""),
  long: (ads) => ads.map((ad) => `${longAd(ad)}\n`).join(""),
  json: (ads) => `[\n${ads.map((ad) => jsonAd(ad, 2)).join("\n,\n")}\n]\n`,
  jsonl: (ads) => ads.map((ad) => `${jsonAd(ad)}\n`).join(""),
  xml: (ads) =>
    `<?xml version="1.0"?>\n<!DOCTYPE classads SYSTEM "classads.dtd">\n<classads>\n${ads.map(xmlAd).join("")}</classads>\n`,
};

export const AD_FORMS = Object.keys(WRITERS);

export const adsText = (ads, form = "history") => WRITERS[form](ads);
