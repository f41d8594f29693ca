import type { SampleJob } from "../../lib/questions/machine.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { windowOf } from "../data/window.ts";
import { type Href, jobLink, siteLink } from "../links.ts";
import { Answered, Section, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Filters, WindowChoice } from "../parts/filters.tsx";
import { JobsHere, RunTiles } from "../parts/run-sums.tsx";
import { RunsChart } from "../parts/runs-chart.tsx";
import { Table } from "../parts/table.tsx";
import { FindingsAbout } from "./findings.tsx";

const column = columnsOf<SampleJob>();
const COLUMNS = [
  column.link("Job", ({ id }) => id, jobLink),
  column.text("Host", ({ host }) => host),
  column.text("System", ({ system }) => system),
  column.time("Failed", ({ at }) => at),
];

export function MachineView({ machine }: { machine: string }) {
  const { step, ...window } = windowOf(useSession());
  const query = { ...window, step: step === "hour" ? step : undefined };
  const detail = useAnswer("/v1/machines/{machine}", { machine, ...query });
  const sites = (detail.answer?.sites ?? []).map((site): [string, Href] => [site, siteLink(site)]);
  return (
    <>
      <Title text={machine} trail={[["Sites", link("/sites")], ...sites]}>
        <JobsHere at={{ machine }} />
      </Title>
      <FindingsAbout subject={machine} isOfKind={(kind) => kind === "black-hole"} />
      <Filters>
        <WindowChoice />
      </Filters>
      <Answered to={detail}>
        {({ total, step, series, sampleJobs }) => (
          <>
            <RunTiles sums={total} />
            <Section title={`Runs by the ${step}`}>
              <RunsChart unit="runs" step={step} steps={series} total={total} />
            </Section>
            <Section title="Failed runs" note={sampleJobs.length > 0 && `The latest few of each ${step}.`}>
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
