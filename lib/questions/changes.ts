import { TICK_DETAIL, TICK_NUMBER, TICK_PAGE } from "../core/activity.ts";
import * as p from "../core/params.ts";
import { found, question } from "../core/question.ts";
import { ENTITY_TYPES, SYSTEM_NAMES } from "../systems/index.ts";

const FILTERS = {
  system: p.choice(SYSTEM_NAMES, "tasks or workflow nodes, or one system's jobs (default: all jobs)"),
  group: p.text("with a host and a system of workflows: the nodes of the workflow with this path", "workflow"),
};
const STATES = [...new Set(ENTITY_TYPES.flatMap((type) => (type.changeFeed ? type.states : [])))];

export const changesQuestion = question({
  path: "/v1/changes",
  summary: "How many jobs entered and exited each state in each tick, newest first",
  params: FILTERS,
  answer: TICK_PAGE,
  list: "ticks",
  run: ({ activity }, params) => activity.ticks(params),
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
