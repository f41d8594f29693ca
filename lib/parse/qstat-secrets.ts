// Any system's job may print `qstat -f` into its output, so more than one system must know where its secrets are.
import { endingOf } from "./redactor.ts";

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
export const SECRET_KEY = new RegExp(`^${SECRET}$`);
const DSV_SECRET = new RegExp(`([^\\w\\r\\n.])${SECRET}=`);

export function isAttribute(key: string): boolean {
  return ATTRIBUTES.has(key.split(".")[0] ?? "");
}

/** Splits at each delimiter that has no backslash before it. A delimiter is no letter, so it can be escaped. */
export function dsvFields(text: string, delimiter: string): string[] {
  return text.split(new RegExp(`(?<!\\\\)\\${delimiter}`));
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
