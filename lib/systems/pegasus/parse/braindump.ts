import { type Format, HEAD_BYTES } from "../../../core/format.ts";
import { type Braindump, DIRECTORIES } from "../entities/directory.ts";
import { baseName, directoryOf, normalPath } from "../paths.ts";
import { jobOutputRedactor } from "../redact/kickstart.ts";
import { field, isoTime, unquote } from "../text.ts";
import { signAt, wholeReader } from "./lines.ts";

/** Reads both `key: "value"` and the older `key value`. */
function parseBraindump(text: string): Braindump | null {
  const values = new Map<string, string>();
  for (const line of text.split(/\r\n?|\n/)) {
    const [, key, value] = /^(\w{1,100}):?[ \t](.*)/.exec(line) ?? [];
    if (key && value) values.set(key, unquote(value.trim()));
  }
  const get = (key: string) => (values.get(key) === "null" ? null : field(values.get(key)));
  const directory = get("submit_dir") ?? get("run");
  const braindump = {
    uuid: get("wf_uuid"),
    rootUuid: get("root_wf_uuid"),
    label: get("dax_label") ?? get("label"),
    user: get("user"),
    submitHost: get("submit_hostname"),
    submitDirectory: directory && normalPath(directory),
    dag: get("dag"),
    plannerVersion: get("planner_version"),
    planned: isoTime(get("timestamp")),
  };
  return (braindump.uuid ?? braindump.label ?? braindump.dag) === null ? null : braindump;
}

export const braindumpFormat: Format = {
  name: "pegasus-braindump",
  whole: true,
  datedByFile: false,
  redact: jobOutputRedactor,
  maxHeldBytes: 1024 * 1024,
  // By name, since a copy under another one does not mark its directory.
  claim: (head, path) =>
    /^braindump\.(?:ya?ml|txt)$/.test(baseName(path)) ? (signAt(head, /^(?:root_)?wf_uuid\b/m) ?? HEAD_BYTES) : null,
  open: (file, sink) =>
    wholeReader((bytes) => {
      const path = normalPath(file.path);
      const braindump = parseBraindump(bytes.toString());
      if (braindump) sink.fact(DIRECTORIES, directoryOf(path), { type: "braindump", path, braindump });
      else if (bytes.length > 0) {
        const message = "It has no wf_uuid, dax_label or dag line, so it names no workflow";
        sink.problem({ offset: 0, severity: "damage", code: "no-workflow", message });
      }
    }),
};
