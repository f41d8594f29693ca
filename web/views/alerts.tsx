import type { ListedAlert } from "../../lib/core/alert.ts";
import { useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { words } from "../format.ts";
import { alertLink } from "../links.ts";
import { Answered, Badge, Prose, Title } from "../parts/blocks.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Filters, OwnerFilter } from "../parts/filters.tsx";
import { Command, Text } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";
import { toneOfKind } from "./findings.tsx";

function Story({ alert: { summary, details, quotes, command } }: { alert: ListedAlert }) {
  if (details.length + quotes.length === 0 && !command) return <>{summary}</>;
  return (
    <details>
      <summary>{summary}</summary>
      {details.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {quotes.length > 0 && <Text label="From the log">{quotes.join("\n\n")}</Text>}
      {command && <Command text={command} />}
    </details>
  );
}

/** The topic takes every alert, whether or not anyone subscribes to it, so that is no delivery. */
function deliveryOf({ deliveries }: ListedAlert): string | null {
  const said = deliveries.map(({ channel, state, error }) => {
    if (state !== "delivered") return `${channel}: ${state}${error ? ` (${error})` : ""}`;
    return channel === "topic" ? "printed or published" : `${channel}: ${state}`;
  });
  return said.join("; ") || null;
}

const column = columnsOf<ListedAlert>();
const COLUMNS: Column<ListedAlert>[] = [
  { ...column.link("About", ({ subject }) => subject, alertLink), wraps: true },
  {
    label: "Kind",
    value: ({ kind }) => kind,
    show: ({ kind }) => (
      <Badge state={words(kind)} tone={kind.endsWith("-recovered") || kind === "test" ? "good" : toneOfKind(kind)} />
    ),
  },
  { ...column.prose("What happened", ({ summary }) => summary), show: (alert) => <Story alert={alert} /> },
  column.time("Raised", ({ at }) => at),
  column.text("Owner", ({ owner }) => owner),
  column.text("Host", ({ host }) => host || null),
  column.prose("Delivery", deliveryOf),
];

export function AlertsView() {
  const { source, place } = useSession();
  const list = useList(
    "/v1/alerts",
    "alerts",
    {
      owner: source.snapshot ? undefined : place.filters.owner,
    },
    { firstRows: 100 },
  );
  const empty = source.snapshot
    ? "Only a running service raises alerts. See Attention for what is wrong in these logs."
    : "No such alerts in the last 90 days. `jobtrail test-alert` tries each channel.";
  return (
    <>
      <Title text="Alerts">
        <p class="note">
          <Prose>
            `jobtrail serve` prints every alert, and AWS publishes it to a topic. Only a channel delivers it to a
            person.
          </Prose>
        </p>
      </Title>
      {!source.snapshot && (
        <Filters>
          <OwnerFilter />
        </Filters>
      )}
      <Answered to={list}>
        {({ alerts }) => (
          <Table
            name="alerts"
            rows={alerts}
            keyOf={({ id }) => id}
            stacks
            columns={COLUMNS}
            list={list}
            empty={empty}
          />
        )}
      </Answered>
    </>
  );
}
