import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useSession } from "../data/answers.ts";
import { changeAddress, setFilters } from "../data/place.ts";
import { BETWEEN_DATES, WINDOWS } from "../data/window.ts";
import { zone } from "../data/zone.ts";

interface FilterProps {
  name: string;
  label: string;
}

type Option = string | readonly [value: string, label: string, ...unknown[]];

export function Filters({ children }: { children: ComponentChildren }) {
  return <div class="filters">{children}</div>;
}

/** `unset` names the choice that puts nothing in the address. */
export function Choice({
  name,
  label,
  options,
  unset = "All",
}: FilterProps & { options: readonly Option[]; unset?: string }) {
  const chosen = useSession().place.filters[name] ?? "";
  const pairs = [["", unset], ...options.map((option) => (typeof option === "string" ? [option, option] : option))];
  if (!pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  return (
    <label>
      {label}
      <select value={chosen} onChange={({ currentTarget }) => setFilters({ [name]: currentTarget.value })}>
        {pairs.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Takes effect on Enter or on leaving the field, and at once when it is emptied or a date is picked. */
export function TextFilter({
  name,
  label,
  type = "search",
  hint,
}: FilterProps & { type?: "search" | "date"; hint?: string }) {
  const value = useSession().place.filters[name] ?? "";
  const input = useRef<HTMLInputElement>(null);
  const isTyping = useRef(false);
  // Only a new address may replace what is being typed: a refresh must not.
  useEffect(() => {
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);
  const apply = ({ currentTarget: field }: { currentTarget: HTMLInputElement }) => {
    isTyping.current = false;
    if (field.value.trim() === value || !field.reportValidity()) return;
    // A date means another stretch of time in another zone.
    if (type === "date") changeAddress({ [name]: field.value, tz: zone.name });
    else setFilters({ [name]: field.value.trim() });
  };
  return (
    <label>
      {label}
      <input
        ref={input}
        type={type as "search"}
        placeholder={hint}
        {...(type === "date" && { min: "1990-01-01", max: "2999-12-31" })}
        onKeyDown={(event) => {
          isTyping.current = true;
          if (event.key === "Enter") apply(event);
        }}
        onPointerDown={() => {
          isTyping.current = false;
        }}
        onBlur={(event) => event.currentTarget.validity.valid && apply(event)}
        onInput={(event) => (type === "date" ? !isTyping.current : event.currentTarget.value === "") && apply(event)}
      />
    </label>
  );
}

/** The browser remembers it, so that these views open on one's own work. */
export function OwnerFilter() {
  return <TextFilter name="owner" label="Owner" hint="everyone" />;
}

/** Filters that only a link sets. Each is shown while it holds, with a way to drop it. */
export function LinkedFilters({ labels }: { labels: Record<string, string> }) {
  const { filters } = useSession().place;
  return Object.entries(labels).map(
    ([name, label]) =>
      filters[name] && (
        <button key={name} type="button" title="Drop this filter" onClick={() => setFilters({ [name]: "" })}>
          {label}: {filters[name]} ×
        </button>
      ),
  );
}

export function WindowChoice({ label = "Runs that ended" }) {
  const { source, place } = useSession();
  if (source.snapshot) return null;
  const options = [...WINDOWS, [BETWEEN_DATES, "Between dates"] as const];
  return (
    <>
      <Choice name="window" label={label} unset="At any time" options={options} />
      {place.filters.window === BETWEEN_DATES && (
        <>
          <TextFilter name="from" label={`First day (${zone.name})`} type="date" />
          <TextFilter name="to" label="Last day" type="date" />
        </>
      )}
    </>
  );
}
