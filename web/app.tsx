import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { SessionContext } from "./data/answers.ts";
import { isLongListOnShow } from "./data/lists.ts";
import { link, type Place, usePlace } from "./data/place.ts";
import type { Source } from "./data/source.ts";
import { chooseZone } from "./data/zone.ts";
import { Empty, Failure, Title } from "./parts/blocks.tsx";
import { Freshness } from "./parts/freshness.tsx";
import { AlertsView } from "./views/alerts.tsx";
import { AttentionView } from "./views/attention.tsx";
import { FindingsView } from "./views/findings.tsx";
import { HostsView } from "./views/hosts.tsx";
import { JobView } from "./views/job.tsx";
import { JobsView } from "./views/jobs.tsx";
import { MachineView } from "./views/machine.tsx";
import { QueuesView } from "./views/queues.tsx";
import { SitesView } from "./views/sites.tsx";
import { StatesView } from "./views/states.tsx";
import { TaskView } from "./views/task.tsx";
import { TasksView } from "./views/tasks.tsx";
import { TickView } from "./views/tick.tsx";
import { UsageView } from "./views/usage.tsx";
import { WorkflowView } from "./views/workflow.tsx";
import { WorkflowNodeView } from "./views/workflow-node.tsx";
import { WorkflowsView } from "./views/workflows.tsx";

const REFRESH_MILLISECONDS = 60_000;

const MENU = [
  ["", "Attention"],
  ["tasks", "CRAB"],
  ["workflows", "Workflows"],
  ["jobs", "Jobs"],
  ["findings", "Findings"],
  ["sites", "Sites"],
  ["queues", "Queues"],
  ["usage", "Usage"],
  ["states", "States"],
  ["alerts", "Alerts"],
  ["hosts", "Hosts"],
] as const;

function viewAt({ parts: [section = "", first, second, third] }: Place) {
  if (section === "") return <AttentionView />;
  if (section === "states") return first ? <TickView tick={first} /> : <StatesView />;
  if (section === "sites") return <SitesView site={first} />;
  if (section === "machines" && first) return <MachineView machine={first} />;
  if (section === "jobs")
    return first && second && third ? <JobView host={first} system={second} id={third} /> : <JobsView />;
  if (section === "findings") return <FindingsView />;
  if (section === "tasks") return first ? <TaskView name={first} /> : <TasksView />;
  if (section === "workflows" && first)
    return second ? <WorkflowNodeView id={first} name={second} /> : <WorkflowView id={first} />;
  if (section === "workflows") return <WorkflowsView />;
  if (section === "queues" || section === "pbs") return <QueuesView />;
  if (section === "usage") return <UsageView />;
  if (section === "alerts") return <AlertsView />;
  if (section === "hosts") return <HostsView />;
  return (
    <Title text="No such view">
      <Empty>Choose one from the menu.</Empty>
    </Title>
  );
}

export function App({ source, onSignOut }: { source: Source; onSignOut?: () => void }) {
  const place = usePlace();
  chooseZone(place.filters.tz);
  const [{ now, round }, setAsked] = useState({ now: source.snapshot?.at ?? Date.now() / 1000, round: 0 });
  const [stale, onStale] = useState<Error | null>(null);
  const [memory] = useState(() => new Map<string, unknown>());
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(place.path);
  const refresh = () => {
    onStale(null);
    setAsked((last) => ({ now: Date.now() / 1000, round: last.round + 1 }));
  };

  useEffect(() => {
    if (source.snapshot) return;
    const timer = setInterval(() => document.hidden || isLongListOnShow() || refresh(), REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [source]);

  // As after a page load, the keyboard starts again at the top of a new view. Back returns to where it was left.
  useLayoutEffect(() => {
    const isNewView = shownPath.current !== place.path;
    shownPath.current = place.path;
    if (isNewView) main.current?.focus({ preventScroll: true });
    if (isNewView || place.scrolledTo !== undefined) scrollTo(0, place.scrolledTo ?? 0);
  }, [place]);

  const section = place.parts[0] === "machines" ? "sites" : (place.parts[0] ?? "");
  return (
    <SessionContext.Provider value={{ source, place, now, round, refresh, onStale, memory }}>
      <header>
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the view
        </button>
        <div class="menu">
          <strong>jobtrail</strong>
          <nav aria-label="Views">
            {MENU.map(([path, label]) => (
              <a key={path} href={link(`/${path}`)} aria-current={path === section ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
        </div>
        <Freshness onSignOut={onSignOut} />
      </header>
      <main ref={main} tabIndex={-1}>
        {stale && (
          <div class="stale">
            <Failure error={stale}>What is shown may be out of date.</Failure>
          </div>
        )}
        <div key={place.path}>{viewAt(place)}</div>
      </main>
    </SessionContext.Provider>
  );
}
