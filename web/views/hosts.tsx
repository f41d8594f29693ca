import type { HostStatus } from "../../lib/core/activity.ts";
import { FILE_STATUSES } from "../../lib/core/file-record.ts";
import type { ListedFile } from "../../lib/questions/files.ts";
import { count } from "../../lib/util/wording.ts";
import { useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { ago, bytes, dateTime, figure, NONE } from "../format.ts";
import { Answered, Section, Title } from "../parts/blocks.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

function problemsOf({ problems, problemCount, status }: ListedFile): string[] {
  if (problems.length === 0)
    return status === "partial" ? ["It ends in the middle of a record, or is still being read"] : [];
  // What stopped the reading comes last.
  const kept = (status === "refused" ? problems.toReversed() : problems).map(
    ({ offset, message }) => (offset > 0 ? `At byte ${offset}: ` : "") + message,
  );
  const others = problemCount - kept.length;
  return others > 0 ? [...kept, `And ${figure(others)} more, which were counted but not kept`] : kept;
}

function Problems({ file }: { file: ListedFile }) {
  const [first, ...others] = problemsOf(file);
  if (others.length === 0) return <>{first ?? NONE}</>;
  return (
    <details>
      <summary>
        {first} (1 of {count(file.problemCount, "problem")})
      </summary>
      {others.map((problem) => (
        <p key={problem}>{problem}</p>
      ))}
    </details>
  );
}

const file = columnsOf<ListedFile>();
const FILE_COLUMNS = [
  file.prose("Path", ({ path }) => path),
  file.text("Host", ({ host }) => host),
  file.badge("Status", ({ status }) => status),
  file.text("Format", ({ format }) => format),
  file.number(
    "Size",
    ({ size }) => size,
    (size) => bytes(size ?? 0),
    "bytes",
  ),
  file.time("Modified", ({ modified }) => modified),
  file.text("Zone", ({ timezone, timezoneAssumed }) => timezone + (timezoneAssumed ? " (assumed)" : "")),
  file.text("Active", ({ active }) => (active ? "yes" : "no")),
  {
    ...file.prose("Problems", (row) => problemsOf(row).join("\n") || null),
    show: (row: ListedFile) => <Problems file={row} />,
  },
];

export function HostsView() {
  const { place, now, source } = useSession();
  const hosts = useList("/v1/hosts", "hosts", {});
  const files = useList("/v1/files", "files", { status: place.filters.status, path: place.filters.path });
  const host = columnsOf<HostStatus>();
  const columns: Column<HostStatus>[] = [
    host.text("Host", (row) => row.host),
    {
      ...host.time("Last upload", ({ lastUpload }) => lastUpload),
      show: ({ lastUpload: at }) => (at ? `${dateTime(at)}, ${ago(at, now)}` : "never"),
    },
    host.number("Uploads pending", ({ pending }) => pending),
    host.text("Default zone", ({ timezone }) => timezone),
    host.text("Default site", ({ site }) => site),
  ];
  return (
    <>
      <Title text="Hosts and files" />
      {!source.snapshot && (
        <Answered to={hosts}>
          {(answer) => (
            <Table
              name="hosts"
              rows={answer.hosts}
              columns={columns}
              list={hosts}
              empty="No host has uploaded. On a submit host, run `jobtrail sync FOLDER --host NAME`."
            />
          )}
        </Answered>
      )}
      <Section title="Files">
        <Filters>
          <Choice name="status" label="Status" options={FILE_STATUSES} />
          <TextFilter name="path" label="Path starts with" />
        </Filters>
        <Answered to={files}>
          {(answer) => (
            <Table
              name="files"
              rows={answer.files}
              keyOf={({ host, path }) => `${host}/${path}`}
              shownAtFirst={25}
              stacks
              columns={FILE_COLUMNS}
              list={files}
              empty="No file matches. Try fewer filters."
            />
          )}
        </Answered>
      </Section>
    </>
  );
}
