import type { StatusCommand } from "../../core/system.ts";

export const STATUS_COMMANDS: readonly StatusCommand[] = [
  {
    flag: "--qstat",
    help: "first run `qstat -f`, and send its output",
    // An empty file says nothing, but a `qstat` that succeeds in silence says that the last job has gone.
    call: () => ({ path: "snapshots/qstat-f.txt", program: "qstat", args: ["-f"], whenSilent: "<Data></Data>\n" }),
  },
  {
    flag: "--pbsnodes",
    help: "first run `pbsnodes -a`, and send its output",
    call: () => ({ path: "snapshots/pbsnodes.txt", program: "pbsnodes", args: ["-a"] }),
  },
];
