import type { TickDetail, Transition } from "../../lib/core/activity.ts";
import { JOB_STATES } from "../../lib/core/job.ts";
import { useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { link } from "../data/place.ts";
import { dateTime } from "../format.ts";
import { jobLink } from "../links.ts";
import { Answered, Section, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

type Move = Transition & { move: string; state: string };

const column = columnsOf<Move>();
const COLUMNS = [
  column.link(
    "Job",
    ({ id }) => id,
    (move) => jobLink(move),
  ),
  column.text("Host", ({ host }) => host),
  column.text("Change", ({ move }) => move),
  column.badge("State", ({ state }) => state),
  column.time("Time in its log", ({ at }) => at),
];

function movesOf({ states }: TickDetail): Move[] {
  return Object.entries(states).flatMap(([state, { entered, exited }]) => [
    ...entered.map((transition) => ({ ...transition, state, move: "entered" })),
    ...exited.map((transition) => ({ ...transition, state, move: "exited" })),
  ]);
}

export function TickView({ tick }: { tick: string }) {
  const { place, source } = useSession();
  const detail = useList<"/v1/changes/{tick}", TickDetail & { moves: Move[] }>(
    "/v1/changes/{tick}",
    "moves",
    { tick, state: place.filters.state },
    { rowsOf: movesOf, firstRows: 200 },
  );
  const limit = source.snapshot && "A report file lists at most 200 jobs for each change of a tick.";
  return (
    <>
      <Title text={`Tick ${tick}`} trail={[["Job states", link("/states")]]} />
      <Filters>
        <Choice name="state" label="State" options={JOB_STATES} />
      </Filters>
      <Answered to={detail}>
        {({ at, moves }) => (
          <Section title={`What changed at ${dateTime(at)}`} note={limit}>
            <Table
              name="moves"
              rows={moves}
              columns={COLUMNS}
              list={detail}
              empty="No job made such a change in this tick. Choose another state."
            />
          </Section>
        )}
      </Answered>
    </>
  );
}
