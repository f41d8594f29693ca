import { pbsJobs } from "../../lib/systems/pbs/model/job-type.ts";
import { read } from "./read.ts";

/** 2025-03-03T00:00:00Z. The helpers below take times in seconds after it. */
export const T0 = 1_740_960_000;

const EPOCHS = ["ctime", "qtime", "start", "end"];
const LONG_NAMES = { exit: "Exit_status", wall: "resources_used.walltime", cpu: "resources_used.cput" };

/** One accounting line. `values` is its message, or its attributes, in which `start: null` writes `start=0`. */
export function record(time, type, id, values = {}, utcOffset = 0) {
  const [year, month, day, clock] = new Date((T0 + time + utcOffset) * 1000).toISOString().split(/[-T.]/);
  const attribute = ([key, value]) =>
    `${LONG_NAMES[key] ?? key}=${EPOCHS.includes(key) ? (value === null ? 0 : T0 + value) : value}`;
  const message = typeof values === "string" ? values : Object.entries(values).map(attribute).join(" ");
  return `${month}/${day}/${year} ${clock};${type};${id};${message}\n`;
}

/** The Q, S and E records of a job that is submitted at `ctime`, waits 10 s and runs for 100 s on 4 cores. */
export function wholeJob(id, ctime = 0, values = {}, utcOffset = 0) {
  const [start, end] = [ctime + 10, ctime + 110];
  const running = { user: "ann", group: "physics", queue: "batch", ctime, qtime: ctime, start, exec_host: "n1/0-3" };
  return [
    record(ctime, "Q", id, { queue: "batch" }, utcOffset),
    record(start, "S", id, { ...running, ...values }, utcOffset),
    record(end, "E", id, { ...running, end, exit: 0, wall: 100, cpu: 200, ...values }, utcOffset),
  ];
}

/** `{id: state letter}` or `{id: attributes}`. */
function listed(jobs) {
  return Object.entries(jobs).map(([id, job]) => [
    id,
    {
      Job_Owner: "ann@login1",
      job_state: "R",
      queue: "batch",
      ...(typeof job === "string" ? { job_state: job } : job),
    },
  ]);
}

function nested(attributes) {
  const result = {};
  for (const [key, value] of Object.entries(attributes)) {
    const [outer, inner] = key.split(".");
    result[outer] = inner ? { ...result[outer], [inner]: value } : value;
  }
  return result;
}

function elements(members) {
  const text = (value) => String(value).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return Object.entries(members)
    .map(([key, value]) => `<${key}>${typeof value === "object" ? elements(value) : text(value)}</${key}>`)
    .join("");
}

function block(title, indent, attributes) {
  return `${title}\n${Object.entries(attributes)
    .map(([key, value]) => `${indent}${key} = ${value}\n`)
    .join("")}\n`;
}

function dsvLine(lead, attributes) {
  const fields = Object.entries(attributes).map(([key, value]) => `${key}=${String(value).replaceAll("|", "\\|")}`);
  return `${[lead, ...fields].join("|")}\n`;
}

function json(collection, entries, time, server) {
  const members = Object.fromEntries(entries.map(([name, attributes]) => [name, nested(attributes)]));
  const top = { timestamp: T0 + time, pbs_version: "23.06.06", pbs_server: server };
  return `${JSON.stringify(entries.length > 0 ? { ...top, [collection]: members } : top, null, 4).replaceAll('": ', '":')}\n`;
}

/** Only JSON holds the time and the server. */
export const qstat = {
  text: (jobs) =>
    listed(jobs)
      .map(([id, attributes]) => block(`Job Id: ${id}`, "    ", attributes))
      .join(""),
  json: (jobs, time = 0, server = "srv") => json("Jobs", listed(jobs), time, server),
  /** As OpenPBS has printed it since 2023. */
  tabbedJson: (jobs, time = 0) =>
    JSON.stringify(JSON.parse(qstat.json(jobs, time)), null, "\t")
      .replaceAll('": ', '":\t')
      .concat("\n"),
  dsv: (jobs) =>
    listed(jobs)
      .map(([id, attributes]) => dsvLine(`Job Id: ${id}`, attributes))
      .join(""),
  xml: (jobs) =>
    `<Data>${listed(jobs)
      .map(([id, attributes]) => elements({ Job: { Job_Id: id, ...nested(attributes) } }))
      .join("")}</Data>\n`,
};

export const pbsnodes = {
  text: (nodes) =>
    Object.entries(nodes)
      .map(([name, attributes]) => block(name, "     ", attributes))
      .join(""),
  json: (nodes, time = 0) => json("nodes", Object.entries(nodes), time, "srv"),
  dsv: (nodes) =>
    Object.entries(nodes)
      .map(([name, attributes]) => dsvLine(`Name=${name}`, { ntype: "PBS", ...attributes }))
      .join(""),
  xml: (nodes) =>
    `<Data>${Object.entries(nodes)
      .map(([name, attributes]) => elements({ Node: { name, ...nested(attributes) } }))
      .join("")}</Data>\n`,
};

/** A file that was modified `time` seconds after T0. */
export function fileAt(time, path, content) {
  return { path, content, modified: T0 + time };
}

/** The PBS jobs of some files, by id. A string or a list of lines is one file. */
export async function jobsOf(files, options) {
  const isOneFile = typeof files === "string" || typeof files[0] === "string";
  const reading = await read(isOneFile ? { log: [files].flat().join("") } : files, options);
  return Object.fromEntries(Array.from(reading.items(pbsJobs), (job) => [job.id, job]));
}

export async function statesOf(files, options) {
  return Object.fromEntries(Object.values(await jobsOf(files, options)).map(({ id, state }) => [id, state]));
}
