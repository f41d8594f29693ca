import type { SampleJob } from "../../lib/questions/machine.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { summingZone, windowOf } from "../data/window.ts";
import { type Href, jobLink, siteLink } from "../links.ts";
import { Answered, Section, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Filters, WindowChoice } from "../parts/filters.tsx";
import { JobsHere, RunTiles } from "../parts/run-sums.tsx";
import { RunsChart } from "../parts/runs-chart.tsx";
import { Table } from "../parts/table.tsx";
import { FindingsAbout } from "./findings.tsx";

const DAYS_DRAWN = 92;

const column = columnsOf<SampleJob>();
const COLUMNS = [
  column.link("Job", ({ id }) => id, jobLink),
  column.text("Host", ({ host }) => host),
  column.text("System", ({ system }) => system),
  column.time("Failed", ({ at }) => at),
];

export function MachineView({ machine }: { machine: string }) {
  const session = useSession();
  const { site } = session.place.filters;
  const { step, ...window } = windowOf(session);
  const series = step === "hour" ? { step } : { timezone: summingZone(session), steps: window.from && DAYS_DRAWN };
  const detail = useAnswer("/v1/machines/{machine}", { machine, site, ...window, ...series });
  const sites = (detail.answer?.sites ?? []).map((site): [string, Href] => [site, siteLink(site)]);
  return (
    <>
      <Title text={machine} trail={[["Sites", link("/sites")], ...sites]}>
        {sites.length > 1 && <p class="note">This sums the machines of this name at {sites.length} sites.</p>}
        <JobsHere at={{ machine, site }} />
      </Title>
      <FindingsAbout
        subject={machine}
        isAbout={(finding) => finding.kind === "black-hole" && finding.site === (site ?? finding.site)}
      />
      <Filters>
        <WindowChoice />
      </Filters>
      <Answered to={detail}>
        {({ total, step, series, sampleJobs, caveats }) => (
          <>
            <Caveats of={caveats} />
            <RunTiles sums={total} at={{ machine, site }} />
            <Section title={`Runs by the ${step}`}>
              <RunsChart unit="runs" step={step} steps={series} total={total} />
            </Section>
            <Section title="Failed runs" note={sampleJobs.length > 0 && `Examples: the latest few of each ${step}.`}>
              <Table
                name="failed-runs"
                rows={sampleJobs}
                columns={COLUMNS}
                empty="No run has failed here in this window."
              />
            </Section>
          </>
        )}
      </Answered>
    </>
  );
}
