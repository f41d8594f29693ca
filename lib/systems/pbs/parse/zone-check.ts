import type { Sink } from "../../../core/format.ts";
import type { Zone } from "../../../util/zone.ts";
import { asZoneOffset, type JobRecord, stampEpoch } from "../model/facts.ts";

const MAX_OFFSET_SECONDS = 14 * 3600;

function offsetText(seconds: number): string {
  return `${seconds < 0 ? "-" : "+"}${new Date(Math.abs(seconds) * 1000).toISOString().slice(11, 16)}`;
}

/** An S record gives one moment twice, on the server's wall clock and in epoch seconds, which shows its zone. */
export class ZoneCheck {
  constructor(
    private readonly zone: Zone,
    private readonly sink: Sink,
    public done: boolean,
  ) {}

  /** The first S or E record that shows an offset decides for the file. */
  examine(record: JobRecord, wall: number, offset: number): void {
    const instant = record.type === "S" || record.type === "E" ? stampEpoch(record) : undefined;
    const real = instant ? asZoneOffset(wall - instant) : null;
    if (!instant || real === null || Math.abs(real) > MAX_OFFSET_SECONDS) return;
    this.done = true;
    const assumed = this.zone.offsetAt(instant);
    if (real === assumed) return;
    this.sink.problem({
      offset,
      severity: "notice",
      code: "wrong-timezone",
      message:
        `The records were written at UTC${offsetText(real)} but are read in ${this.zone.name} ` +
        `(UTC${offsetText(assumed)}), which shifts state changes and replays. Set the timezone to the PBS server's`,
    });
  }
}
