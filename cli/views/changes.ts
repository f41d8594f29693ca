import type { TickDetail, TickSummary } from "../../lib/core/activity.ts";
import { changesQuestion, tickQuestion } from "../../lib/questions/changes.ts";
import { csvText } from "../../lib/util/csv.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

function netCell({ entered, exited } = { entered: 0, exited: 0 }): string | null {
  return [entered > 0 ? `+${entered}` : [], exited > 0 ? `-${exited}` : []].flat().join(" ") || null;
}

function ticksView(zone: Zone): View<{ ticks: TickSummary[] }> {
  return {
    table({ ticks }) {
      const states = new Set(ticks.flatMap((tick) => Object.keys(tick.states)));
      const columns: Column<TickSummary>[] = [
        { title: "TICK", cell: ({ tick }) => tick },
        { title: "AT", cell: ({ at }) => timeCell(at, zone) },
      ];
      for (const state of states) columns.push({ title: state, cell: (tick) => netCell(tick.states[state]) });
      return tableText(columns, ticks);
    },
    csv: ({ ticks }) =>
      csvText(
        ["tick", "at", "state", "entered", "exited"],
        ticks.flatMap(({ tick, at, states }) =>
          Object.entries(states).map(([state, counts]) => ({ tick, at, state, ...counts })),
        ),
      ),
  };
}

type Tick = Omit<TickDetail, "next">;

function movesOf({ tick, states }: Tick) {
  return Object.entries(states).flatMap(([state, transitions]) =>
    (["entered", "exited"] as const).flatMap((change) =>
      transitions[change].map((transition) => ({ tick, state, change, ...transition })),
    ),
  );
}

function tickView(zone: Zone): View<Tick> {
  return {
    table: (tick) =>
      tableText(
        [
          { title: "STATE", cell: (move) => move.state },
          { title: "CHANGE", cell: (move) => move.change },
          { title: "HOST", cell: (move) => move.host },
          { title: "ID", cell: (move) => move.id },
          { title: "AT", cell: (move) => timeCell(move.at, zone) },
        ],
        movesOf(tick),
      ),
    csv: (tick) => csvText(["tick", "state", "change", "host", "system", "id", "at"], movesOf(tick)),
  };
}

export const define = queryCommand<{ state?: string }>({
  description:
    "Ask the service how many jobs entered (+) and exited (-) each state in each of its ticks, newest first. " +
    "A tick is one step in which the service adds newly read logs to its totals. " +
    "With a tick's number, list those jobs.",
  asks: [changesQuestion, tickQuestion],
  argument: ["[tick]", "one tick's number"],
  limit: "ticks",
  serviceOnly: true,
  examples: [
    ["changes --limit 10", "the last ten ticks in which something changed"],
    ["changes 412 --state Held", "the jobs that were held or released in one of them"],
  ],

  async run(query, tick?: string) {
    const { state, limit } = query.options;
    if (tick === undefined) {
      if (state) throw new CommandError("--state chooses among the jobs of one tick: give its number");
      return query.print(changesQuestion, ticksView(query.zone));
    }
    if (!/^\d{1,11}$/.test(tick))
      throw new CommandError(`"${tick}" is not a tick's number. To compare two logs, use \`jobtrail diff\``);
    if (limit) throw new CommandError("--limit counts ticks, so it does not go with one tick");
    return query.print(tickQuestion, tickView(query.zone), { tick: Number(tick) });
  },
});
