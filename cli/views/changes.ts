import type { TickDetail, TickSummary } from "../../lib/core/activity.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { csvText } from "../output/csv.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";

function netCell({ entered, exited } = { entered: 0, exited: 0 }): string | null {
  return [entered > 0 ? `+${entered}` : [], exited > 0 ? `-${exited}` : []].flat().join(" ") || null;
}

export function ticksView(zone: Zone): View<{ ticks: TickSummary[] }> {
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

export type Tick = Omit<TickDetail, "next">;

function movesOf({ tick, states }: Tick) {
  return Object.entries(states).flatMap(([state, movers]) =>
    (["entered", "exited"] as const).flatMap((change) =>
      movers[change].map((transition) => ({ tick, state, change, ...transition })),
    ),
  );
}

export function tickView(zone: Zone): View<Tick> {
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
