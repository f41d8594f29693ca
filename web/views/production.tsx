import { rangeInWords } from "../../lib/core/finish/range.ts";
import { sumOf } from "../../lib/core/rows.ts";
import type { Part } from "../../lib/questions/forecast/answer.ts";
import type { ProductionSummary } from "../../lib/systems/crab/questions/summary.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { figure, percent } from "../format.ts";
import { Answered, Shares } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";

interface Jobs {
  total: number;
  finished: number;
  failed: number;
}

function jobsIn(parts: Part[]): Jobs {
  const sum = (field: keyof Part["jobs"]) => sumOf(parts, ({ jobs }) => jobs[field]);
  return { total: sum("total"), finished: sum("ended") - sum("failed"), failed: sum("failed") };
}

/** Those under way are done when the last of them is. */
function Outlook({ parts }: { parts: Part[] }) {
  const ranges = parts.flatMap(({ outlook, finish }) => (outlook === "under-way" && finish) || []);
  const latest = (level: "p50" | "p90") => Math.max(...ranges.map((range) => range[level]));
  const blocked = parts.filter(({ outlook }) => ["failed", "held", "stalled"].includes(outlook)).length;
  const late = parts.filter(({ finish, reason }) => finish && reason).length;
  const unknown = parts.filter(({ outlook }) => outlook === "unknown").length;
  return (
    <>
      {ranges.length > 0 && (
        <p>
          {figure(ranges.length)} under way: done in{" "}
          <strong>{rangeInWords({ p50: latest("p50"), p90: latest("p90") })}</strong>.
        </p>
      )}
      <p class="note">
        {late > 0 && `${figure(late)} of those may run out of time. `}
        {blocked > 0 && `${figure(blocked)} cannot finish without a person. `}
        {unknown > 0 && `${figure(unknown)} with too little to go by for a date.`}
      </p>
    </>
  );
}

function Progress({ title, noun, jobs, parts }: { title: string; noun: string; jobs: Jobs; parts: Part[] }) {
  const { total, finished, failed } = jobs;
  if (total === 0) return null;
  return (
    <li>
      <div class="head">
        <h2>{title}</h2>
        <strong class="aside">{percent(finished / total)}</strong>
      </div>
      <Shares
        whole={total}
        of={[
          ["finished", finished, "good"],
          ["failed", failed, "bad"],
        ]}
      />
      <p>
        {figure(finished)} of {figure(total)} {noun} finished{failed > 0 && `, ${figure(failed)} failed`}.
      </p>
      <Outlook parts={parts} />
    </li>
  );
}

/** How far the work has come, and when it will be done. */
export function Production({ crab }: { crab?: ProductionSummary }) {
  const forecast = useAnswer("/v1/forecast", { production: true, user: useSession().place.filters.owner });
  const { parts = [], partsLeftOut = 0, caveats = [] } = forecast.answer ?? {};
  const of = (...systems: readonly string[]) => parts.filter(({ system }) => systems.includes(system));
  const [workflows, batches] = [of("pegasus"), of(...JOB_SYSTEMS)];
  const tasks = { total: crab?.jobsTotal ?? 0, finished: crab?.jobsFinished ?? 0, failed: crab?.jobsFailed ?? 0 };
  const leftOut = {
    kind: "",
    host: null,
    message: `${figure(partsLeftOut)} more are unfinished, and are not counted here. Choose an owner or a host.`,
  };
  return (
    <>
      <ul class="cards production">
        <Progress title="CRAB production" noun="jobs" jobs={tasks} parts={of("crab")} />
        <Progress title="Unfinished workflows" noun="nodes" jobs={jobsIn(workflows)} parts={workflows} />
        <Progress title="Unfinished batches" noun="jobs" jobs={jobsIn(batches)} parts={batches} />
      </ul>
      <Answered to={forecast}>{() => <Caveats of={partsLeftOut > 0 ? [leftOut, ...caveats] : caveats} />}</Answered>
    </>
  );
}
