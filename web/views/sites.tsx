import { latestSeries, type SeriesWindow } from "../../lib/client/html/latest-series.ts";
import { lostRuns } from "../../lib/client/html/snapshot-format.ts";
import type { RunSums } from "../../lib/core/job-aggregates.ts";
import type { MachineSums, SiteSums } from "../../lib/questions/report.ts";
import { useAnswer, useAnswers, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { summingZone, windowOf } from "../data/window.ts";
import { machineLink, siteLink } from "../links.ts";
import { Answered, Empty, Section, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Filters, WindowChoice } from "../parts/filters.tsx";
import { JobsHere, Percentiles, RunTiles, runColumns } from "../parts/run-sums.tsx";
import { RunsChart } from "../parts/runs-chart.tsx";
import { Table } from "../parts/table.tsx";
import { FindingsAbout } from "./findings.tsx";

type Site = SiteSums & { name: string };

const site = columnsOf<Site>();
const SITE_COLUMNS = [
  site.link(
    "Site",
    ({ name }) => name,
    (_, name) => siteLink(name),
  ),
  ...runColumns<Site>(),
  site.number("Core-hours", ({ coreHours }) => coreHours),
  site.number("Mean image MB", ({ avgImageSizeMb }) => avgImageSizeMb),
];

const machine = columnsOf<MachineSums>();
const MACHINE_COLUMNS = [
  machine.link(
    "Machine",
    (row) => row.machine,
    (row, name) => machineLink(name, row.site),
  ),
  machine.text("Site", (row) => row.site),
  ...runColumns<MachineSums>(),
];

/** The most that the API lists. */
const ALL_MACHINES = 10_000;

const NO_RUNS = "No run of an HTCondor, PBS or Slurm job ended in this window. Choose a longer one, or add their logs.";

function Hours({ site, total }: { site?: string; total: RunSums }) {
  const session = useSession();
  const window = windowOf(session);
  const timezone = summingZone(session);
  const series = useAnswers([site, window, timezone], (get) => {
    const ask = (asked: SeriesWindow) => get("/v1/report/series", { site, ...asked });
    return (window.from ?? window.to) === undefined
      ? latestSeries(ask, session.now, timezone)
      : ask({ ...window, timezone });
  });
  return (
    <Section title="Good, failed and preempted hours">
      <Answered to={series}>
        {({ step, series }) => (
          <RunsChart
            unit="hours"
            step={step}
            steps={series.map(({ from, total }) => ({ from, ...total }))}
            total={total}
          />
        )}
      </Answered>
    </Section>
  );
}

/** All sites, or one. */
export function SitesView({ site }: { site?: string }) {
  const session = useSession();
  const { from, to } = windowOf(session);
  const report = useAnswers(["sites", site, from, to], (get, rows) =>
    get("/v1/report", { site, from, to, machines: rows || undefined }),
  );
  const isLongest = session.source.snapshot || (report.rows > 0 && !report.loading && !report.error);
  const load = isLongest ? null : () => report.want(ALL_MACHINES);
  const times = useAnswer("/v1/distributions", { site, from, to });
  return (
    <>
      <Title text={site ?? "Sites"} trail={site ? [["Sites", link("/sites")]] : []}>
        {site && <JobsHere at={{ site }} />}
      </Title>
      {site && <FindingsAbout subject={site} isAbout={({ kind }) => kind.includes("site")} />}
      <Filters>
        <WindowChoice />
      </Filters>
      <Answered to={report}>
        {({ total, sites, machines, machineCount, caveats }) =>
          Object.keys(sites).length === 0 ? (
            <>
              <Caveats of={caveats} />
              <Empty>{NO_RUNS}</Empty>
            </>
          ) : (
            <>
              <Caveats of={caveats} />
              <RunTiles sums={total} at={{ site }} />
              {!site && (
                <Section
                  title="Sites, most failed and preempted runs first"
                  note="Time lost is the failed and preempted share of all hours. The failure rate is of the runs that exited."
                >
                  <Table
                    name="sites"
                    rows={Object.entries(sites)
                      .map(([name, sums]) => ({ name, ...sums }))
                      .sort((a, b) => lostRuns(b) - lostRuns(a))}
                    columns={SITE_COLUMNS}
                    shownAtFirst={25}
                    empty=""
                  />
                </Section>
              )}
              <Hours site={site} total={total} />
              <Section title="Machines, most failed runs first">
                <Table
                  name="machines"
                  rows={machines}
                  keyOf={(row) => `${row.site}/${row.machine}`}
                  length={machineCount}
                  list={machineCount > machines.length ? { ...report, isWhole: false, load } : undefined}
                  columns={MACHINE_COLUMNS}
                  shownAtFirst={10}
                  empty="The logs name no machine."
                />
              </Section>
              <Percentiles of={times} by="Site" />
            </>
          )
        }
      </Answered>
    </>
  );
}
