import { USAGE_GROUPINGS } from "../../lib/client/html/snapshot-format.ts";
import type { LostTime, Usage, UsageRow } from "../../lib/questions/usage/answer.ts";
import { useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { summingZone, windowOf } from "../data/window.ts";
import { dateTime, decimal, figure, percent } from "../format.ts";
import { Answered, Section, Tiles, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter, WindowChoice } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

const QUARTER_HOUR = 900;
const [USUAL_GROUPING, ...OTHER_GROUPINGS] = USAGE_GROUPINGS;
const inWords = (grouping: string) => grouping.replace(",", " and ");

const used = columnsOf<UsageRow>();
const SUM_COLUMNS = [
  used.number("Core-hours", ({ coreHours }) => coreHours, decimal),
  used.number("GPU-hours", ({ gpuHours }) => gpuHours, decimal),
  used.number("Jobs", ({ jobs }) => jobs),
  used.number("Failed", ({ failedJobs }) => failedJobs),
  used.share("CPU efficiency", ({ cpuEfficiency }) => cpuEfficiency),
  used.number("Reruns", ({ reruns }) => reruns),
  used.number("Core-hours lost to reruns", ({ lostCoreHours }) => lostCoreHours, decimal),
];

const lost = columnsOf<LostTime>();
const LOST_COLUMNS = [
  lost.prose("Cause", ({ cause }) => cause),
  lost.badge("Outcome", ({ outcome }) => outcome),
  lost.number("Runs", ({ runs }) => runs),
  lost.number("Core-hours", ({ coreHours }) => coreHours, decimal),
  lost.number("GPU-hours", ({ gpuHours }) => gpuHours, decimal),
];

function Totals({ total, utilisation }: Usage) {
  const share = (label: string, value?: number | null) =>
    typeof value === "number" ? [{ label, value: percent(value), tone: "good" as const }] : [];
  return (
    <>
      <Tiles
        of={[
          { label: "core-hours", value: total.coreHours, tone: "busy" },
          { label: "GPU-hours", value: total.gpuHours, tone: "other" },
          { label: "jobs", value: total.jobs, tone: "quiet" },
          ...share("CPU efficiency", total.cpuEfficiency),
          ...share("utilisation of cores", utilisation?.coreShare),
          ...share("utilisation of GPUs", utilisation?.gpuShare),
        ]}
      />
      <p class="note">
        {utilisation
          ? `Utilisation is of the ${figure(utilisation.cores)} cores that were ${utilisation.source}, from ${dateTime(utilisation.from)} to ${dateTime(utilisation.to)}.`
          : "Utilisation needs the number of cores, which is not known for every cluster here."}
      </p>
    </>
  );
}

export function UsageView() {
  const session = useSession();
  const { by = USUAL_GROUPING, system = "all", prorate, capacity } = session.place.filters;
  const { from, to } = windowOf(session, QUARTER_HOUR);
  const timezone = summingZone(session);
  const list = useList("/v1/usage", "usage", { by, system, from, to, timezone, prorate, capacity, causes: 1000 });
  const keys = by.split(",");
  const keyColumns = keys.map((key) =>
    used.text(
      key.replace(/./, (first) => first.toUpperCase()),
      (row) => row.keys[key] ?? null,
    ),
  );
  const counting = prorate ? "A run is shared among the months that it ran in." : "A run counts whole when it ends.";
  return (
    <>
      <Title text="Usage" />
      <Filters>
        <Choice
          name="by"
          label="By"
          unset={inWords(USUAL_GROUPING)}
          options={OTHER_GROUPINGS.map((each) => [each, inWords(each)] as const)}
        />
        {!session.source.snapshot && (
          <>
            <Choice name="system" label="System" options={JOB_SYSTEMS} />
            <WindowChoice />
            <Choice name="prorate" label="Charge a run" unset="when it ends" options={[["true", "as it runs"]]} />
            <TextFilter name="capacity" label="Cores in all" />
          </>
        )}
      </Filters>
      <Answered to={list}>
        {(answer) => (
          <>
            <Caveats of={answer.caveats} />
            <Totals {...answer} />
            <Section title={`By ${inWords(by)}`} note={`${counting} Months are those of ${timezone ?? "UTC"}.`}>
              <Table
                name="usage"
                rows={answer.usage}
                columns={[...keyColumns, ...SUM_COLUMNS]}
                keyOf={({ name }) => String(name)}
                total={{
                  name: null,
                  keys: Object.fromEntries(keys.map((key, at) => [key, at ? "" : "Total"])),
                  ...answer.total,
                }}
                list={list}
                empty="No job ended in this window. Choose a longer one, or add accounting logs."
              />
            </Section>
            <Section title="Runs that did not succeed, by cause">
              <Table
                name="lost-time"
                rows={answer.lostByCause}
                columns={LOST_COLUMNS}
                list={{ ...list, isWhole: answer.lostByCause.length === answer.causeCount, load: null }}
                length={answer.causeCount}
                shownAtFirst={10}
                empty="None."
              />
            </Section>
          </>
        )}
      </Answered>
    </>
  );
}
