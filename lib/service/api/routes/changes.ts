import * as z from "zod";
import { ENTITY_TYPES, SYSTEMS } from "../../../systems/index.ts";
import { listChanges, tickDetail } from "../../aggregate/changes.ts";
import { next, paging, text, wholeNumber } from "../parameters.ts";
import { HttpError } from "../problem.ts";
import { route } from "../route.ts";

const filters = {
  system: z
    .enum(SYSTEMS.map(({ name }) => name))
    .optional()
    .describe("By default HTCondor and PBS jobs together; `crab` gives tasks and `pegasus` workflow nodes"),
  group: text.optional().describe("With host and `system=pegasus`: one workflow's nodes"),
  ...paging,
};

const tick = { tick: z.int(), at: z.int().describe("When the tick began") };
const transition = z.object({ host: z.string(), system: z.string(), id: z.string(), at: z.number().nullable() });
const states = [...new Set(ENTITY_TYPES.flatMap((kind) => (kind.changeFeed ? kind.states : [])))];

export const changeRoutes = [
  route({
    path: "/v1/changes",
    summary: "How many jobs entered and exited each state in each tick, newest first",
    query: filters,
    response: z.object({
      ticks: z.array(
        z.object({ ...tick, states: z.record(z.string(), z.object({ entered: z.int(), exited: z.int() })) }),
      ),
      next,
    }),
    handle: ({ services, query, covers }) => listChanges(services, query, covers),
  }),
  route({
    path: "/v1/changes/{tick}",
    summary: "The jobs that entered and exited each state in one tick, with the times that their logs give",
    params: { tick: wholeNumber(1, 1e11) },
    query: { state: z.enum(states).optional(), ...filters },
    response: z.object({
      ...tick,
      states: z.record(z.string(), z.object({ entered: z.array(transition), exited: z.array(transition) })),
      next,
    }),
    async handle({ services, params, query, covers }) {
      const detail = await tickDetail(services, params.tick, query, covers);
      if (!detail) throw new HttpError(404, `No such changes are stored for tick ${params.tick}`);
      return detail;
    },
  }),
];
