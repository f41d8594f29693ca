import { latestSeries, type SeriesWindow } from "../../lib/client/html/latest-series.ts";
import { lostRuns } from "../../lib/client/html/snapshot-format.ts";
import type { RunSums } from "../../lib/core/job-aggregates.ts";
import type { MachineSums, SiteSums } from "../../lib/questions/report.ts";
import { useAnswer, useAnswers, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { windowOf } from "../data/window.ts";
import { count } from "../format.ts";
import { machineLink, siteLink } from "../links.ts";
import { Answered, Empty, Section, Title } from "../parts/blocks.tsx";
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
  site.number("Mean image MB", ({ avgImageSizeMb }) => avgImageSizeMb),
];

const machine = columnsOf<MachineSums>();
const MACHINE_COLUMNS = [
  machine.link(
    "Machine",
    (row) => row.machine,
    (_, name) => machineLink(name),
  ),
  machine.text("Site", (row) => row.site),
  ...runColumns<MachineSums>(),
];

const NO_RUNS = "No run of an HTCondor or a PBS job ended in this window. Choose a longer one, or add their logs.";

function Hours({ site, total }: { site?: string; total: RunSums }) {
  const session = useSession();
  const window = windowOf(session);
  const series = useAnswers([site, window], (get) => {
    const ask = (asked: SeriesWindow) => get("/v1/report/series", { site, ...asked });
    return window.from === undefined && window.to === undefined ? latestSeries(ask, session.now) : ask(window);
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
  const { from, to } = windowOf(useSession());
  const report = useAnswer("/v1/report", { site, from, to });
  const times = useAnswer("/v1/distributions", { site, from, to });
  return (
    <>
      <Title text={site ?? "Sites"} trail={site ? [["Sites", link("/sites")]] : []}>
        {site && <JobsHere at={{ site }} />}
      </Title>
      {site && <FindingsAbout subject={site} isOfKind={(kind) => kind.includes("site")} />}
      <Filters>
        <WindowChoice />
      </Filters>
      <Answered to={report}>
        {({ total, sites, machines, machineCount }) =>
          Object.keys(sites).length === 0 ? (
            <Empty>{NO_RUNS}</Empty>
          ) : (
            <>
              <RunTiles sums={total} />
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
              <Section
                title="Machines, most failed runs first"
                note={
                  machineCount > machines.length &&
                  `The first ${count(machines.length)} of ${count(machineCount)}.${site ? "" : " Each site lists its own."}`
                }
              >
                <Table
                  name="machines"
                  rows={machines}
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
