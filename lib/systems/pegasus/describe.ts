import { compareText } from "../../core/entity.ts";
import { sortedObject } from "../../core/sorted-object.ts";
import type { Reading } from "../../core/system.ts";
import { JOB_FILES } from "./entities/job-files.ts";
import { JOBSTATE_NODES } from "./entities/jobstate.ts";
import { NODES } from "./entities/node.ts";
import { WORKFLOWS, type Workflow } from "./entities/workflow.ts";
import { Lookups } from "./joins/lookups.ts";
import { type Attempt, foldAttempt } from "./model/attempts.ts";
import { memberId, splitMemberId } from "./paths.ts";

export function topmostWorkflow(reading: Reading): Workflow | undefined {
  const workflows = [...reading.items(WORKFLOWS)].filter(({ shown }) => shown);
  const depth = ({ key }: Workflow) => key.split("/").length;
  const idle = ({ runs }: Workflow) => Number(runs.length === 0);
  const nested = ({ parent }: Workflow) => Number(parent !== null);
  return workflows.toSorted(
    (a, b) => depth(a) - depth(b) || nested(a) - nested(b) || idle(a) - idle(b) || compareText(a.key, b.key),
  )[0];
}

/** As one log has them: `jobstate.log` if there is one, with nothing added from `.dagman.out`. */
async function loggedAttempts(lookups: Lookups, { key, jobstatePath }: Workflow): Promise<[string, Attempt[]][]> {
  const ids = jobstatePath
    ? await lookups.rows(JOBSTATE_NODES, memberId(jobstatePath))
    : await lookups.rows(NODES, memberId(key));
  const attemptsOf = async (id: string): Promise<Attempt[]> =>
    jobstatePath
      ? ((await lookups.item(JOBSTATE_NODES, id))?.attempts.map((events) => foldAttempt(events, false)) ?? [])
      : ((await lookups.item(NODES, id))?.attempts ?? []);
  return Promise.all(ids.map(async ({ id }) => [splitMemberId(id)[1], await attemptsOf(id)]));
}

export async function describePegasus(reading: Reading): Promise<unknown> {
  const workflows = [...reading.items(WORKFLOWS)]
    .filter(({ shown }) => shown)
    .sort((a, b) => compareText(a.key, b.key));
  const top = topmostWorkflow(reading);
  const nodes = top ? await loggedAttempts(new Lookups(reading.dataset, reading.host), top) : [];
  const files = [...reading.items(JOB_FILES)];
  const described = ({ schedId, site, lastState, pre, main, post, events }: Attempt) => ({
    schedId,
    site,
    lastState,
    pre,
    main,
    post,
    events,
  });
  return {
    workflows: workflows.map(({ id, name, key, status, braindump, runs }) => ({
      id,
      name,
      path: key,
      status,
      braindump,
      runs,
    })),
    nodes: sortedObject(
      nodes
        .filter(([, attempts]) => attempts.length > 0)
        .map(([name, attempts]) => [name, { attempts: attempts.map(described) }]),
    ),
    submits: sortedObject(files.flatMap(({ submit }) => (submit ? [[submit.path, submit.submit]] : []))),
    outputs: sortedObject(
      files.flatMap(({ outputs }) =>
        outputs.map(({ path, invocations, cluster }): [string, unknown] => [path, { invocations, cluster }]),
      ),
    ),
  };
}
