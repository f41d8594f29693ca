/**
 * HTCondor event logs for tests.
 *
 *   logText([submit("1.0", T0), execute("1.0", T0 + 60, { site: "A" }), terminate("1.0", T0 + 660, { exitCode: 1 })])
 *   const { events, text, counts, sites } = randomPool({ seed: 7, jobs: 200 });
 */

/** 2025-03-03T00:00:00Z */
export const T0 = Date.UTC(2025, 2, 3) / 1000;

const SUBMIT_HOST = "<192.0.2.10:9618?addrs=192.0.2.10-9618&alias=submit.example.org&noUDP&sock=schedd_41_7f3a>";

const pad = (value, width) => (value < 0 ? `-${pad(-value, width - 1)}` : String(value).padStart(width, "0"));
const iso = (at) => new Date(at * 1000).toISOString().slice(0, 19);
const span = (seconds) => `${Math.floor(seconds / 86_400)} ${iso(seconds % 86_400).slice(11)}`;
const usage = (seconds) => `Usr ${span(seconds)}, Sys ${span(0)}`;
const given = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value != null));
const adLines = (attributes, indent = "") =>
  Object.entries(given(attributes)).map(([name, value]) => `${indent}${name} = ${JSON.stringify(value)}`);

/** Any event. `lines` are its text form, from the header's wording on; `attributes` its XML and JSON form. */
export function event(code, id, at, lines = ["Something happened."], attributes = {}) {
  return { code, id, at, lines, attributes: given(attributes) };
}

export function submit(id, at, { dagNode } = {}) {
  const note = dagNode && `DAG Node: ${dagNode}`;
  const lines = [`Job submitted from host: ${SUBMIT_HOST}`, ...(note ? [`    ${note}`] : [])];
  return event(0, id, at, lines, { SubmitHost: SUBMIT_HOST, LogNotes: note });
}

export function execute(id, at, { site, machine = "wn01.example.org" } = {}) {
  const host = `<198.51.100.7:9618?alias=${machine}&sock=startd_9_b2e1>`;
  const props = given({ Cpus: 1, GLIDEIN_Site: site });
  const lines = [`Job executing on host: ${host}`, `\tSlotName: slot1_1@${machine}`, ...adLines(props, "\t")];
  return event(1, id, at, lines, { ExecuteHost: host, SlotName: `slot1_1@${machine}`, ExecuteProps: props });
}

const usageLine = (seconds, scope) => `\t\t${usage(seconds)}  -  ${scope} Usage`;

/** With the lines that jobtrail passes over but HTCondor's own reader needs. */
function fullUsage(scopes, cpuSeconds) {
  return [
    ...scopes.flatMap((scope) => [usageLine(cpuSeconds, `${scope} Remote`), usageLine(0, `${scope} Local`)]),
    ...scopes.flatMap((scope) => [`\t0  -  ${scope} Bytes Sent By Job`, `\t0  -  ${scope} Bytes Received By Job`]),
  ];
}

function runEnd(
  scopes,
  { exitCode, signal, cpuSeconds = 0, memoryMb, requestedMb = 2048, cpus = 0.9, inFull = false },
) {
  const row = (name, used, asked) =>
    `\t   ${name.padEnd(21)}: ${[used, asked].map((cell) => String(cell).padStart(8)).join(" ")} ${String(asked).padStart(9)}`;
  const hasTable = memoryMb !== undefined;
  return {
    exit: signal
      ? [`\t(0) Abnormal termination (signal ${signal})`, "\t(0) No core file"]
      : [`\t(1) Normal termination (return value ${exitCode})`],
    usage: inFull ? fullUsage(scopes, cpuSeconds) : scopes.map((scope) => usageLine(cpuSeconds, `${scope} Remote`)),
    table: hasTable
      ? [
          "\tPartitionable Resources :    Usage  Request Allocated",
          row("Cpus", cpus, 1),
          row("Memory (MB)", memoryMb, requestedMb),
        ]
      : [],
    attributes: {
      TerminatedNormally: !signal && exitCode !== undefined,
      ReturnValue: signal ? undefined : exitCode,
      TerminatedBySignal: signal,
      ...Object.fromEntries(scopes.map((scope) => [`${scope}RemoteUsage`, usage(cpuSeconds)])),
      ...(hasTable && { CpusUsage: cpus, RequestCpus: 1, Cpus: 1, MemoryUsage: memoryMb, RequestMemory: requestedMb }),
    },
  };
}

/** Options: `exitCode` or `signal`; `cpuSeconds`; and, for a resources table, `memoryMb`, `requestedMb` and `cpus`. */
export function terminate(id, at, options = {}) {
  const end = runEnd(["Run", "Total"], { exitCode: 0, ...options });
  return event(5, id, at, ["Job terminated.", ...end.exit, ...end.usage, ...end.table], end.attributes);
}

/** With an `exitCode` or a `signal`, the job exited and was requeued. */
export function evict(id, at, options = {}) {
  const end = runEnd(["Run"], options);
  const requeued = (options.exitCode ?? options.signal) !== undefined;
  const body = requeued
    ? ["\t(0) Job terminated and was requeued", ...end.usage, ...end.exit]
    : ["\t(0) CPU times", ...end.usage];
  return event(4, id, at, ["Job was evicted.", ...body, ...end.table], {
    ...end.attributes,
    TerminatedAndRequeued: requeued,
  });
}

export function imageSize(id, at, kb, { memoryMb = Math.ceil(kb / 1024) } = {}) {
  const lines = [`Image size of job updated: ${kb}`, `\t${memoryMb}  -  MemoryUsage of job (MB)`];
  return event(6, id, at, lines, { Size: kb, MemoryUsage: memoryMb });
}

export function hold(id, at, { reason = "via condor_hold (by user alice)", code = 1, subcode = 0 } = {}) {
  const lines = ["Job was held.", `\t${reason}`, `\tCode ${code} Subcode ${subcode}`];
  return event(12, id, at, lines, { HoldReason: reason, HoldReasonCode: code, HoldReasonSubCode: subcode });
}

export const shadowException = (id, at, message) =>
  event(7, id, at, ["Shadow exception!", `\t${message}`], { Message: message });
export const release = (id, at) => event(13, id, at, ["Job was released.", "\tvia condor_release (by user alice)"]);
export const remove = (id, at, reason = "via condor_rm (by user alice)") =>
  event(9, id, at, ["Job was aborted.", `\t${reason}`], { Reason: reason });
export const clusterSubmit = (cluster, at) =>
  event(35, `${cluster}.-1`, at, [`Cluster submitted from host: ${SUBMIT_HOST}`]);
export const clusterRemove = (cluster, at) => event(36, `${cluster}.-1`, at, ["Cluster removed"]);

/** The 028 that follows `trigger`, another event. */
export function jobAd(trigger, attributes) {
  const all = { ...attributes, TriggerEventTypeNumber: trigger.code };
  return event(28, trigger.id, trigger.at, ["Job ad information event triggered.", ...adLines(all)], all);
}

const escapeXml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function xmlValue(value, indent) {
  if (typeof value === "string") return `<s>${escapeXml(value)}</s>`;
  if (typeof value === "boolean") return `<b v="${value ? "t" : "f"}"/>`;
  if (typeof value === "number")
    return Number.isInteger(value) ? `<i>${value}</i>` : `<r>${value.toExponential(15).toUpperCase()}</r>`;
  const inner = `${indent}    `;
  const attributes = Object.entries(value).map(
    ([name, each]) => `${inner}<a n="${name}">${xmlValue(each, inner)}</a>\n`,
  );
  return `<c>\n${attributes.join("")}${indent}</c>`;
}

/**
 * `encoding` is text, xml or json. `dates` is iso, utc (with a Z) or legacy (MM/DD, text only).
 * `offset` is the writer's zone in seconds east of UTC, or a function from an instant to that.
 */
export function eventText({ code, id, at, lines, attributes }, { encoding = "text", dates = "iso", offset = 0 } = {}) {
  const [cluster, proc] = id.split(".").map(Number);
  const time = dates === "utc" ? `${iso(at)}Z` : iso(at + (typeof offset === "function" ? offset(at) : offset));
  if (encoding === "text") {
    const stamp = (dates === "legacy" ? time.slice(5).replace("-", "/") : time).replace("T", " ");
    return `${pad(code, 3)} (${pad(cluster, 3)}.${pad(proc, 3)}.000) ${stamp} ${lines.join("\n")}\n...\n`;
  }
  const ad = { ...attributes, Cluster: cluster, Proc: proc, Subproc: 0, EventTime: time, EventTypeNumber: code };
  return `${encoding === "xml" ? xmlValue(ad, "") : JSON.stringify(ad, null, 2)}\n`;
}

export function logText(events, options = {}) {
  return events.map((each) => eventText(each, options)).join("");
}

/** Gives numbers in [0, 1), the same ones for the same seed. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Yields `[event, state after it, [site, amounts] booked by it]`. */
function* randomLife(id, submitted, sites, random) {
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  let at = submitted;
  const later = (low, high) => {
    at += between(low, high);
    return at;
  };
  yield [submit(id, at), "Wait"];
  if (random() < 0.04) return yield [remove(id, later(0, 600)), "Removed"];
  for (;;) {
    const site = sites[between(0, sites.length - 1)];
    const machine = `wn0${between(1, 4)}.${(site ?? "campus").toLowerCase()}.example.org`;
    const namedByAd = random() < 0.5;
    const start = execute(id, later(0, 900), { site: namedByAd ? null : site, machine });
    yield [start, "Running"];
    if (namedByAd)
      yield [jobAd(start, { MachineAttrGLIDEIN_Site0: site, MachineAttrName0: `slot1@${machine}`, Owner: "alice" })];
    const memoryMb = between(100, 1900);
    if (random() < 0.8) yield [imageSize(id, later(0, 300), memoryMb * 1024)];
    const seconds = later(0, 3600) - start.at;
    const used = { cpuSeconds: Math.floor(seconds * 0.9), memoryMb };
    const lost = [site, { preemptedSeconds: seconds }];
    const failed = { badRuns: 1, badSeconds: seconds };
    const fate = random();
    if (fate < 0.15) {
      yield [evict(id, at, used), "Wait", lost];
    } else if (fate < 0.25) {
      yield [evict(id, at, used), "Wait", lost];
      yield [hold(id, at, { reason: `Error from slot1@${machine}: over the memory limit`, code: 34 }), "Held"];
      if (random() < 0.3) return;
      yield [release(id, later(0, 1800)), "Idle"];
    } else if (fate < 0.33) {
      yield [evict(id, at, { ...used, exitCode: 1 }), "Wait", [site, failed]];
    } else if (fate < 0.37) {
      return yield [remove(id, at), "Removed", lost];
    } else if (fate < 0.5) {
      const exit = fate < 0.4 ? { signal: 9 } : { exitCode: between(1, 3) };
      return yield [terminate(id, at, { ...used, ...exit }), "Completed", [site, { ...failed, badJobs: 1 }]];
    } else {
      return yield [terminate(id, at, used), "Completed", [site, { goodJobs: 1, goodSeconds: seconds }]];
    }
  }
}

/**
 * Interleaved jobs that run, fail, retry, and are evicted, held and removed. Events after `until` are left out, so
 * that some jobs are unfinished. `states` (by id), `counts` and `sites` are the generator's own tally, for an oracle.
 */
export function randomPool({
  seed = 1,
  jobs = 50,
  start = T0,
  until = Infinity,
  firstCluster = 100,
  sites = ["Site_A", "Site_B", "Site_C", null],
} = {}) {
  const random = seededRandom(seed);
  const steps = Array.from({ length: jobs }, (_, job) => {
    const cluster = Math.floor(job / 5);
    return [...randomLife(`${firstCluster + cluster}.${job % 5}`, start + cluster * 300, sites, random)];
  })
    .flat()
    .filter(([{ at }]) => at <= until)
    .sort(([a], [b]) => a.at - b.at);
  const states = {};
  const booked = {};
  for (const [{ id }, state, [site, amounts] = []] of steps) {
    if (state) states[id] = state;
    for (const [name, amount] of Object.entries(amounts ?? {}).filter(([, each]) => each > 0)) {
      booked[site ?? "other"] ??= {
        goodJobs: 0,
        badJobs: 0,
        badRuns: 0,
        goodSeconds: 0,
        badSeconds: 0,
        preemptedSeconds: 0,
      };
      booked[site ?? "other"][name] += amount;
    }
  }
  const counts = { Wait: 0, Idle: 0, Running: 0, Held: 0, Completed: 0, Removed: 0 };
  for (const state of Object.values(states)) counts[state]++;
  const events = steps.map(([each]) => each);
  return { events, text: logText(events), states, counts, sites: booked };
}
