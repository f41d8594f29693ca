import type { UsageRow } from "../../lib/questions/usage/answer.ts";
import type { ListedNode, QueueNow } from "../../lib/systems/pbs/questions/nodes.ts";
import { useAnswer, useList, useSession } from "../data/answers.ts";
import { windowOf } from "../data/window.ts";
import { ago, dateTime, decimal } from "../format.ts";
import { Answered, Badge, Section, Shares, Tiles, Title } from "../parts/blocks.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, WindowChoice } from "../parts/filters.tsx";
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

const used = columnsOf<UsageRow>();
const USAGE_COLUMNS = [
  used.text("Name", ({ name }) => name),
  used.number("Jobs", ({ jobs }) => jobs),
  used.number("Failed", ({ failedJobs }) => failedJobs),
  used.number("Core-hours", ({ coreHours }) => coreHours, decimal),
  used.share("CPU efficiency", ({ cpuEfficiency }) => cpuEfficiency),
  used.number("Reruns", ({ reruns }) => reruns),
  used.number("Core-hours lost", ({ lostCoreHours }) => lostCoreHours, decimal),
];

export function PbsView() {
  const session = useSession();
  const { state, by = "user" } = session.place.filters;
  const { from, to } = windowOf(session);
  const cluster = useAnswer("/v1/nodes", { limit: 1 });
  const nodes = useList("/v1/nodes", "nodes", { state });
  const usage = useList("/v1/usage", "usage", { by, from, to });
  const times = useAnswer("/v1/distributions", { system: "pbs", by: "queue", from, to });
  return (
    <>
      <Title text="PBS" />
      <Answered to={cluster}>
        {(now) => (
          <>
            {now.hosts.map(({ host, at }) => (
              <p key={host} class="note">
                The nodes of {host} are as <code>pbsnodes</code> listed them at {dateTime(at)}, {ago(at, session.now)}.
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
            <Section title="Queues now">
              <Table
                name="queues"
                rows={now.queues}
                columns={QUEUE_COLUMNS}
                empty="No PBS job is queued or running. Jobs come from accounting logs, or the saved output of `qstat -f`."
              />
            </Section>
            <Section title="Nodes">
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
        )}
      </Answered>
      <Section title={`Usage by ${by}`}>
        <Filters>
          <Choice name="by" label="By" unset="user" options={["group", "account", "queue"]} />
          <WindowChoice />
        </Filters>
        <Answered to={usage}>
          {(answer) => (
            <Table
              name="usage"
              rows={answer.usage}
              columns={USAGE_COLUMNS}
              list={usage}
              shownAtFirst={20}
              empty="No PBS job ended in this window. Choose a longer one, or add accounting logs."
            />
          )}
        </Answered>
      </Section>
      <Percentiles of={times} by="Queue" />
    </>
  );
}
