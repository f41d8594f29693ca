import type { QueueForecast } from "../../lib/questions/forecast/answer.ts";
import type { ListedNode, QueueNow } from "../../lib/systems/pbs/questions/nodes.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { windowOf } from "../data/window.ts";
import { ago, dateTime } from "../format.ts";
import { Answered, Badge, Section, Shares, Tiles, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter, WindowChoice } from "../parts/filters.tsx";
import { WaitRange } from "../parts/forecast.tsx";
import { Percentiles } from "../parts/run-sums.tsx";
import { Table } from "../parts/table.tsx";

const queue = columnsOf<QueueNow>();
const QUEUE_COLUMNS = [
  queue.text("Queue", (row) => row.queue),
  queue.text("Host", ({ host }) => host),
  queue.number("Jobs running", ({ running }) => running),
  queue.number("Jobs queued", ({ idle }) => idle),
  queue.number("Jobs held", ({ held }) => held),
  queue.number("Cores running", ({ runningCores }) => runningCores),
  queue.number("Cores queued", ({ idleCores }) => idleCores),
];

const node = columnsOf<ListedNode>();
const NODE_COLUMNS: Column<ListedNode>[] = [
  node.text("Node", ({ name }) => name),
  node.text("Host", ({ host }) => host),
  {
    label: "State",
    value: ({ state }) => state,
    show: ({ state, up }) => <Badge state={state} tone={up ? "good" : "bad"} />,
  },
  {
    label: "In use",
    unit: "0 to 1",
    value: ({ slots, slotsUsed }) => (slots > 0 ? slotsUsed / slots : null),
    show: ({ slots, slotsUsed }) => <Shares whole={Math.max(slots, slotsUsed)} of={[["in use", slotsUsed, "busy"]]} />,
  },
  node.number("Slots", ({ slots }) => slots),
  node.number("Used", ({ slotsUsed }) => slotsUsed),
  node.number("Free", ({ slotsFree }) => slotsFree),
  node.prose("Comment", ({ comment }) => comment),
];

const forecast = columnsOf<QueueForecast>();
const FORECAST_COLUMNS: Column<QueueForecast>[] = [
  forecast.text("Queue", (row) => row.queue ?? `all of ${row.system}`),
  {
    label: "Expected wait",
    unit: "median, s",
    wraps: true,
    value: ({ wait }) => wait?.p50 ?? null,
    show: (row) => <WaitRange {...row} />,
  },
  { ...forecast.duration("9 in 10 within", ({ wait }) => wait?.p90 ?? null), hidden: true },
  forecast.number("Jobs waiting", ({ waiting }) => waiting),
  forecast.text(
    "Bound held lately",
    ({ trackRecord }) => trackRecord && `${trackRecord.held} of ${trackRecord.checked}`,
  ),
  forecast.text("Host", ({ host }) => host),
  forecast.text("System", ({ system }) => system),
];

function Waits() {
  const { place, source } = useSession();
  const { cores, walltime, user } = place.filters;
  const waits = useAnswer("/v1/forecast", { cores, walltime, user });
  return (
    <Section title="When would a new job start?">
      {!source.snapshot && (
        <Filters>
          <TextFilter name="cores" label="Cores" />
          <TextFilter name="walltime" label="Wall time" hint="12h" />
          <TextFilter name="user" label="User" />
        </Filters>
      )}
      <Answered to={waits}>
        {({ queues, reason, caveats }) => (
          <>
            <Caveats of={caveats} />
            <Table
              name="waits"
              rows={queues}
              columns={FORECAST_COLUMNS}
              empty={reason ?? "The logs show no queue."}
              stacks
            />
          </>
        )}
      </Answered>
    </Section>
  );
}

export function QueuesView() {
  const session = useSession();
  const { from, to } = windowOf(session);
  const cluster = useAnswer("/v1/nodes", { limit: 1 });
  const nodes = useList("/v1/nodes", "nodes", { state: session.place.filters.state });
  const times = useAnswer("/v1/distributions", { by: "queue", from, to });
  return (
    <>
      <Title text="Queues" />
      <Waits />
      <Percentiles of={times} by="Queue">
        <Filters>
          <WindowChoice label="Runs" />
        </Filters>
      </Percentiles>
      <Answered to={cluster}>
        {(now) =>
          now.hosts.length + now.queues.length > 0 && (
            <>
              <Section title="PBS now">
                {now.hosts.map(({ host, at }) => (
                  <p key={host} class="note">
                    The nodes of {host} are as <code>pbsnodes</code> listed them at {dateTime(at)},{" "}
                    {ago(at, session.now)}.
                  </p>
                ))}
                {now.hosts.length > 0 && (
                  <Tiles
                    of={[
                      { label: "slots up", value: now.slotsUp, tone: "good" },
                      { label: "slots used", value: now.slotsUsed, tone: "busy" },
                      { label: "slots free", value: now.slotsFree, tone: "queued" },
                      { label: "nodes up", value: now.nodesUp, tone: "good" },
                      { label: "nodes down or offline", value: now.nodesDown, tone: "bad" },
                    ]}
                  />
                )}
                <Table
                  name="queues"
                  rows={now.queues}
                  columns={QUEUE_COLUMNS}
                  empty="No PBS job is queued or running. Jobs come from accounting logs, or the saved output of `qstat -f`."
                />
              </Section>
              <Section title="PBS nodes">
                <Filters>
                  <Choice name="state" label="State" options={["up", "down"]} />
                </Filters>
                <Answered to={nodes}>
                  {(listed) => (
                    <Table
                      name="nodes"
                      rows={listed.nodes}
                      columns={NODE_COLUMNS}
                      list={nodes}
                      shownAtFirst={20}
                      empty="No such nodes. They come from the saved output of `pbsnodes -a`."
                    />
                  )}
                </Answered>
              </Section>
            </>
          )
        }
      </Answered>
    </>
  );
}
