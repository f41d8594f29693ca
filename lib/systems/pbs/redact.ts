import type { Redactor } from "../../core/format.ts";
import { endingOf, indentOf, SpanCutter } from "../../parse/redactor.ts";
import { dsvFields } from "./parse/listing/dsv.ts";

/** What Torque and PBS Pro may print of a job. In text, only these can end the variable list. */
const ATTRIBUTES = new Set(
  `Account_Name Checkpoint Error_Path Exit_status Hold_Types Job_Name Job_Owner Join_Path Keep_Files Mail_Points
  Output_Path Priority Rerunable Resource_List Submit_Host Submit_arguments Walltime array array_id array_index
  array_indices_remaining array_indices_submitted array_state_count comment comp_time ctime depend egroup eligible_time
  estimated etime euser exec_host exec_vnode exit_status group_list history_timestamp job_array_id job_array_request
  job_state jobdir mtime obittime project qtime queue queue_rank queue_type resources_used run_count server session_id
  start_count start_time stime submit_args submit_host substate total_runtime`.split(/\s+/),
);
/** `qsub -v NAME=value` shows in these too. */
export const SECRET = "(?:Variable_List|Submit_arguments|submit_args)";
const SECRET_KEY = new RegExp(`^${SECRET}$`);
const TEXT_SECRET = new RegExp(`^[ \\t]*${SECRET} = `);
const DSV_SECRET = new RegExp(`([^\\w\\r\\n.])${SECRET}=`);
const JSON_SECRET = new RegExp(`"${SECRET}"[ \\t]*:[ \\t]*`);
const JSON_KEY = /^[ \t]*"[^"]{1,300}"[ \t]*:/;
const JSON_CLOSER = /^[ \t]*\},?\r?\n?$/;

export function isAttribute(key: string): boolean {
  return ATTRIBUTES.has(key.split(".")[0] ?? "");
}

/**
 * A value can hold raw newlines, as shell functions do, and such a line can look like an attribute. So a secret value
 * ends only at a new job, or at a real attribute that this job has not had yet.
 */
function textStripper(): Redactor {
  const seen = new Set<string>();
  let dropping = false;
  return {
    line(line) {
      const secret = TEXT_SECRET.exec(line)?.[0];
      const key = /^ {4}([\w.-]{1,200}) = /.exec(line)?.[1];
      if (secret) {
        dropping = true;
        return secret + endingOf(line);
      }
      if (line.startsWith("Job Id:")) {
        seen.clear();
        dropping = false;
      } else if (key !== undefined && !seen.has(key) && (!dropping || isAttribute(key))) {
        seen.add(key);
        dropping = false;
      }
      return dropping && line.trim() !== "" ? "" : line;
    },
  };
}

/** A line of `qstat -F dsv`. As in text, a secret ends only at a real attribute that the job has not had yet. */
export function withoutDsvSecrets(line: string): string {
  const delimiter = DSV_SECRET.exec(line)?.[1];
  if (delimiter === undefined) return line;
  const ending = endingOf(line);
  const seen = new Set<string>();
  let dropping = false;
  const kept = dsvFields(line.slice(0, line.length - ending.length), delimiter).flatMap((field) => {
    const key = field.split("=", 1)[0] ?? "";
    // The delimiter before it may seem escaped, after a value that ends in a backslash.
    const secret = DSV_SECRET.exec(delimiter + field);
    if (dropping && !SECRET_KEY.test(key) && (seen.has(key) || !isAttribute(key))) return [];
    seen.add(key);
    dropping = secret !== null;
    return secret ? field.slice(0, secret.index + secret[0].length - 1) : field;
  });
  return kept.join(delimiter) + ending;
}

function withoutSecrets(json: string): string {
  return JSON.stringify(JSON.parse(json), (key, value) => (SECRET_KEY.test(key) ? "" : value));
}

/**
 * PBS Pro's JSON is often invalid, so it is cut by indentation. A shell function may hold a line that looks like the
 * closing brace, so only the braces just before the next key are believed.
 */
function jsonStripper(): Redactor {
  let secret: { indent: number; key: string; ending: string } | null = null;
  let closers: string[] = [];

  function close(): string {
    if (!secret) return "";
    const { indent, key, ending } = secret;
    const outer = closers.filter((closer) => indentOf(closer) < indent);
    [secret, closers] = [null, []];
    return `${key}""${outer.length > 0 ? "" : ","}${ending}${outer.join("")}`;
  }

  return {
    line(line) {
      if (secret && !(JSON_KEY.test(line) && indentOf(line) <= secret.indent)) {
        if (JSON_CLOSER.test(line)) closers.push(line);
        else if (line.trim() !== "") closers = [];
        return "";
      }
      const closed = close();
      const match = JSON_SECRET.exec(line);
      if (!match) return closed + line;
      const key = line.slice(0, match.index + match[0].length);
      if (match.index === indentOf(line)) {
        secret = { indent: match.index, key, ending: endingOf(line) };
        return closed;
      }
      // All on one line, as jq -c prints it. If that is not valid, the rest of the line has to go.
      try {
        return closed + withoutSecrets(line) + endingOf(line);
      } catch {
        return `${closed}${key}""${endingOf(line)}`;
      }
    },
    end: close,
  };
}

/** Empties each job's variables and submit arguments in the output of `qstat -f`, in any of its syntaxes. */
export function qstatRedactor(): Redactor {
  const [text, json] = [textStripper(), jsonStripper()];
  const xml = new SpanCutter(new RegExp(`<${SECRET}>`), new RegExp(`</${SECRET}>`));
  return {
    breaksAfter: "</Job>",
    line: (line) => json.line(xml.cut(text.line(withoutDsvSecrets(line)))),
    end: json.end,
  };
}
