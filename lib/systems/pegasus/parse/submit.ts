import { posix } from "node:path";
import { type Format, HEAD_BYTES, type Sink } from "../../../core/format.ts";
import { decodeText } from "../../../parse/text.ts";
import { JOB_FILES } from "../entities/job-files.ts";
import { PARENT_LINKS } from "../entities/links.ts";
import type { Submit, SubmitLinks } from "../model/job-files.ts";
import { expandMacros } from "../model/macros.ts";
import { baseName, dagPathOf, normalPath, pathFrom, stemId } from "../paths.ts";
import { submitRedactor } from "../redact/submit.ts";
import { ARGUMENTS_BYTES, field, integer, unquote } from "../text.ts";
import { wholeReader } from "./lines.ts";

const SITE = "#site";
const SITE_KEYS = new Set(["+pegasus_site", "+pegasus_resource", "+wf_site", "+wf_resource"]);
const RSL_LIMITS = new Set(["maxtime", "maxwalltime", "maxcputime"]);

function* logicalLines(text: string): Generator<string> {
  let parts: string[] = [];
  for (const written of text.split(/\r\n?|\n/)) {
    const line = written.trim();
    if (line.endsWith("\\")) parts.push(line.slice(0, -1));
    else {
      yield [...parts, line].join("").trim();
      parts = [];
    }
  }
  yield parts.join("").trim();
}

/** The assignments above the first `queue`, by lower-case key. */
function assignmentsOf(text: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const line of logicalLines(text)) {
    if (/^queue(?:$|\s+(?![\s=]))/i.test(line)) break;
    const commentedSite = /^#!\s*site=(\S+)/.exec(line)?.[1];
    if (commentedSite) values.set(SITE, commentedSite);
    const equals = line.indexOf("=");
    if (line.startsWith("#") || equals < 1) continue;
    const key = line.slice(0, equals).trim().toLowerCase().replace(/^my\./, "+");
    const value = line.slice(equals + 1).trim();
    values.set(
      SITE_KEYS.has(key) ? SITE : key.replace("globus_rsl", "globusrsl"),
      key === "arguments" ? value : unquote(value),
    );
  }
  return values;
}

function argumentsOf(written = ""): string {
  const quoted = written.length >= 2 && written.startsWith('"') && written.endsWith('"');
  return quoted ? written.slice(1, -1).replaceAll('""', '"').trim() : written;
}

function rslSeconds(rsl = ""): number | null {
  let largest: number | null = null;
  for (const [, key = "", value = ""] of rsl.matchAll(/\(([^()=]{1,100})=([^()]{1,100})\)/g)) {
    const minutes = RSL_LIMITS.has(key.toLowerCase().replace(/[_\s-]/g, "")) ? integer(value.trim()) : null;
    if (minutes !== null) largest = Math.max(largest ?? minutes, minutes);
  }
  return largest === null ? null : largest * 60;
}

function submitOf(values: Map<string, string>): Submit {
  const unless = (absent: string, key: string) => (values.get(key) === absent ? null : field(values.get(key)));
  const path = (key: string) => {
    const value = field(values.get(key));
    return value && normalPath(value);
  };
  return {
    site: unless("!!SITE!!", SITE),
    transformation: unless("null", "+pegasus_wf_xformation"),
    derivation: unless("null", "+pegasus_wf_dax_job_id"),
    cores: integer(values.get("+pegasus_cores")),
    executable: field(values.get("executable")),
    arguments: field(argumentsOf(values.get("arguments")), ARGUMENTS_BYTES),
    input: path("input"),
    output: path("output"),
    error: path("error"),
    maxWallSeconds: rslSeconds(values.get("globusrsl")) ?? integer(values.get("batch_runtime")),
  };
}

/** The one entry of the environment that is kept. Old files part entries with `;`, new ones with spaces. */
function childDagOf(environment = ""): string | null {
  const log = /(?:^|[;\s])_CONDOR_DAGMAN_LOG='?([^;\s']{1,1000})/.exec(environment)?.[1];
  return log ? dagPathOf(log) : null;
}

function linksOf(values: Map<string, string>, path: string): SubmitLinks {
  const expand = (key: string) => expandMacros(values.get(key) ?? "", (name) => values.get(name));
  const directory = expand("initialdir") || expand("initial_dir") || ".";
  const located = (key: string) => (values.get(key) ? field(pathFrom(directory, expand(key))) : null);
  // `condor_submit_dag` writes the `.condor.sub` that runs a DAG itself.
  const childDag = path.endsWith(".condor.sub") ? null : childDagOf(values.get("environment"));
  return {
    node: field(values.get("+pegasus_wf_dag_job_id")),
    jobClass: integer(values.get("+pegasus_job_class")),
    clusterSize: integer(values.get("+pegasus_cluster_size")),
    outputPath: located("output"),
    errorPath: located("error"),
    childDag: childDag && field(pathFrom(directory, childDag)),
  };
}

export function addSubmit(sink: Sink, path: string, text: string): void {
  const values = assignmentsOf(text);
  const links = linksOf(values, path);
  sink.fact(JOB_FILES, stemId(path), { type: "submit", path: normalPath(path), submit: submitOf(values), links });
  if (!links.childDag || !posix.isAbsolute(links.childDag)) return;
  const node = links.node ?? baseName(path).replace(/\.sub$/, "");
  sink.fact(PARENT_LINKS, links.childDag, { node, uuid: field(values.get("+pegasus_wf_uuid")), key: null });
}

export const submitFormat: Format = {
  name: "condor-submit",
  supporting: true,
  whole: true,
  datedByFile: false,
  redact: submitRedactor,
  maxHeldBytes: 4 * 1024 * 1024,
  claim: (_head, path) => (/\.(?:sub|submit|condor)$/.test(path) ? HEAD_BYTES : null),
  open: ({ path }, sink) => wholeReader((bytes) => addSubmit(sink, path, decodeText(bytes))),
};
