import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { ServiceError } from "../../lib/client/service-error.ts";
import { QueryError } from "../../lib/core/dataset.ts";
import { NotFoundError } from "../../lib/core/question.ts";
import { type Asked, useSession } from "../data/answers.ts";
import { figure, percent } from "../format.ts";
import type { Href } from "../links.ts";

type Children = { children?: ComponentChildren };

export type Tone = "good" | "bad" | "lost" | "busy" | "queued" | "quiet" | "other";

const TONES = new Map<string, Tone>(
  Object.entries({
    good: "Completed succeeded finished CrabFinished Finished read up delivered",
    bad: "failed requeued WaitingForRecovery Failed refused down abandoned",
    lost: "Held held evicted partial pending stale",
    busy: "Running running InProgress Bootstrapped",
    queued: "Wait Submitted planned",
    other: "Idle TapeRecall",
  }).flatMap(([tone, states]) => states.split(" ").map((state) => [state, tone as Tone])),
);

export function toneOf(state: string): Tone {
  return TONES.get(state) ?? "quiet";
}

export function Badge({ state, tone = toneOf(state) }: { state: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{state}</span>;
}

export function Title({
  text,
  trail = [],
  children,
}: { text: string; trail?: [label: string, href: Href][] } & Children) {
  useEffect(() => {
    document.title = `${text} · jobtrail`;
  }, [text]);
  return (
    <div class="title">
      {trail.length > 0 && (
        <nav aria-label="Breadcrumb">
          {trail.map(([label, href]) => (
            <a key={label} href={href}>
              {label}
            </a>
          ))}
        </nav>
      )}
      <h1>{text}</h1>
      {children}
    </div>
  );
}

export function Section({ title, note, children }: { title: string; note?: ComponentChildren } & Children) {
  return (
    <section>
      <h2>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

/** One of our own sentences, with what is between backticks as code. */
export function Prose({ children }: { children: string }) {
  return <>{children.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Empty({ children }: { children: string }) {
  return (
    <p class="empty">
      <Prose>{children}</Prose>
    </p>
  );
}

function remedy(error: Error): string {
  const status = error instanceof ServiceError ? error.status : error instanceof QueryError ? 400 : 500;
  if (status === 0) return "Check that it is running and that you can reach it.";
  if (status === 403) return "Choose another host, or sign in with another token.";
  if (status === 429) return "It is getting too many requests: wait a moment.";
  if (error instanceof NotFoundError) return "Go back, or choose a view from the menu.";
  return status < 500 ? "Change the filters." : "If it goes on, `jobtrail doctor` says what is wrong.";
}

export function Failure({ error, children }: { error: Error } & Children) {
  const { refresh, source } = useSession();
  return (
    <p class="error" role="alert">
      {children} {error.message.replace(/[^.]$/, "$&.")} <Prose>{remedy(error)}</Prose>{" "}
      {!source.snapshot && (
        <button type="button" onClick={refresh}>
          Try again
        </button>
      )}
    </p>
  );
}

/** Shows an answer, or that it is on its way, or why there is none. */
export function Answered<T>({ to, children }: { to: Asked<T>; children: (answer: T) => ComponentChildren }) {
  if (to.answer !== null) return <>{children(to.answer)}</>;
  if (to.error) return <Failure error={to.error} />;
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

/** Pairs whose value is absent are left out. */
export function Facts({ of }: { of: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value !== null && value !== undefined && value !== false && value !== "")
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Tiles({ of }: { of: { label: string; value: number | string; tone: Tone; href?: string }[] }) {
  return (
    <ul class="tiles">
      {of.map(({ label, value, tone, href }) => {
        const Tile = href && value !== 0 ? "a" : "div";
        return (
          <li key={label} class={tone}>
            <Tile href={Tile === "a" ? href : undefined}>
              <strong>{typeof value === "number" ? figure(value) : value}</strong> {label}
            </Tile>
          </li>
        );
      })}
    </ul>
  );
}

/** Parts of a whole, side by side. */
export function Shares({ of, whole }: { of: [label: string, amount: number, tone: Tone][]; whole?: number }) {
  const total = whole ?? of.reduce((sum, [, amount]) => sum + amount, 0);
  const shown = of.filter(([, amount]) => amount > 0);
  const described = shown.map(([label, amount]) => `${percent(amount / total)} ${label}`).join(", ") || "nothing yet";
  return (
    <span class="shares" role="img" aria-label={described} title={described}>
      {shown.map(([label, amount, tone]) => (
        <span key={label} class={tone} style={{ width: `${(100 * amount) / total}%` }} />
      ))}
    </span>
  );
}

/** An address from a log is a link only if it is a web address. */
export function OutsideLink({ url, children }: { url: string } & Children) {
  if (!/^https?:\/\//.test(url)) return <>{url}</>;
  return (
    <a href={url} rel="noreferrer noopener" target="_blank">
      {children}
    </a>
  );
}
