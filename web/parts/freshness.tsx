import { useMemo } from "preact/hooks";
import { count } from "../../lib/util/wording.ts";
import { useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { BROWSER_ZONE } from "../data/zone.ts";
import { ago, dateTime } from "../format.ts";
import { Choice } from "./filters.tsx";

function ZoneChoice() {
  const { tz } = useSession().place.filters;
  const zones = () => [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
  return useMemo(() => <Choice name="tz" label="Times in" unset={BROWSER_ZONE} options={zones()} />, [tz]);
}

/** Above every view: how old its data is, and whose. */
export function Freshness({ onSignOut }: { onSignOut?: () => void }) {
  const { source, place, now, refresh } = useSession();
  const { answer, error } = useList("/v1/hosts", "hosts", { host: undefined });
  const all = answer?.hosts ?? [];
  const hosts = all.filter(({ host }) => (place.filters.on ?? place.filters.host ?? host) === host);
  const latest = Math.max(0, ...hosts.map(({ lastUpload }) => lastUpload ?? 0));
  const pending = hosts.reduce((sum, host) => sum + host.pending, 0);

  if (source.snapshot) {
    return (
      <div class="freshness">
        <p>
          Made {dateTime(now)}
          {latest > 0 && ` from logs last changed ${dateTime(latest)}`}.
          {source.snapshot.from !== undefined &&
            ` Runs that ended before ${dateTime(source.snapshot.from)} are left out.`}
          {source.snapshot.to !== undefined && ` Runs that ended from ${dateTime(source.snapshot.to)} on are left out.`}
        </p>
        <ZoneChoice />
        {source.snapshot.omissions.length > 0 && (
          <details>
            <summary>Some detail is left out to keep this file small</summary>
            {source.snapshot.omissions.map((omission) => (
              <p key={omission}>{omission}</p>
            ))}
          </details>
        )}
      </div>
    );
  }
  const backlog =
    pending > 0 ? `with ${count(pending, "upload")} not yet in the reports` : "and the reports have caught up";
  return (
    <div class="freshness">
      <p>
        {error && !answer && "The age of the data is unknown. "}
        {answer && (latest > 0 ? `Last upload ${ago(latest, now)}, ${backlog}. ` : "Nothing has been uploaded yet. ")}
        Checked at {dateTime(now).slice(11)}.
      </p>
      <ZoneChoice />
      <Choice name="host" label="Host" options={all.map(({ host }) => host)} />
      <button type="button" onClick={refresh}>
        Refresh
      </button>
      <button type="button" onClick={onSignOut}>
        Sign out
      </button>
    </div>
  );
}
