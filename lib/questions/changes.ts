import { type ChangeFilters, TICK_DETAIL, TICK_NUMBER, TICK_PAGE } from "../core/activity.ts";
import { DEFAULT_LIMIT } from "../core/paging.ts";
import * as p from "../core/params.ts";
import { type Asked, found, NotFoundError, question } from "../core/question.ts";
import { ENTITY_TYPES, SYSTEM_NAMES } from "../systems/index.ts";
import { typesInFeed } from "./change-feed.ts";

const FILTERS = {
  system: p.choice(SYSTEM_NAMES, "tasks or workflow nodes, or one system's jobs (default: all jobs)"),
  group: p.text("with a host and a system of workflows: the nodes of the workflow with this path", "workflow"),
};
const STATES = [...new Set(ENTITY_TYPES.flatMap((type) => (type.changeFeed ? type.states : [])))];

/** A mistyped group would otherwise pass for one in which nothing has changed. Its members' ids begin with its name. */
async function checkGroup({ dataset, hosts }: Asked, filters: ChangeFilters): Promise<void> {
  const { group } = filters;
  if (group === undefined) return;
  for (const type of typesInFeed(filters).filter(({ listing }) => listing === "by-id")) {
    for (const host of hosts) {
      for (const { id } of (await dataset.rows(type, host, { prefix: group, limit: DEFAULT_LIMIT })).entries) {
        if ((await dataset.items(type, host, id)).some((item) => type.status(item).group === group)) return;
      }
    }
  }
  const hint = "Give the system of the workflow, and its whole path as the list of workflows has it";
  throw new NotFoundError(`${filters.host} has no group ${group}. ${hint}`);
}

export const changesQuestion = question({
  path: "/v1/changes",
  summary: "How many jobs entered and exited each state in each tick, newest first",
  params: FILTERS,
  answer: TICK_PAGE,
  list: "ticks",
  async run(asked, params) {
    const page = await asked.activity.ticks(params);
    if (page.ticks.length === 0) await checkGroup(asked, params);
    return page;
  },
});

export const tickQuestion = question({
  path: "/v1/changes/{tick}",
  summary: "The jobs that entered and exited each state in one tick, with the times that their logs give",
  params: { tick: TICK_NUMBER, ...FILTERS, state: p.choice(STATES, "with a tick, only this state") },
  answer: TICK_DETAIL,
  list: "states",
  run: async ({ activity }, { tick, ...params }) =>
    found(await activity.tick(tick, params), `No such changes are stored for tick ${tick}`),
});
