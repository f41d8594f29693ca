import type { Sink } from "../../../core/format.ts";
import { DAY } from "../../../util/time.ts";
import { accountingDays, type DayFact, isoDate } from "../model/days.ts";
import type { RecordHead } from "./record-head.ts";
import { pooledBytes } from "./text.ts";
import { digitsEnd, find, isDigit, whole } from "./values.ts";

const DOT = 46;
const QUEUED = 81;
const RESERVED = 85;
/** More than one, since an older job that changes queue also writes a Q record. */
const SUBMISSIONS_KEPT = 4;
const MAX_SERVERS = 20;

/** Notes which days a file's records cover, whatever the file is called and however many days it holds. */
export class DayRecorder {
  constructor(
    private readonly sink: Sink,
    public current: DayFact | null,
  ) {}

  add(bytes: Buffer, { letter, idFrom, entityIdTo }: RecordHead, at: number, wall: number): void {
    const day = Math.floor(wall / DAY);
    if (this.current?.day !== day) {
      this.flush();
      this.current = { day, utcOffset: wall - at, first: at, last: at, servers: [] };
    }
    const { current } = this;
    if (at < current.first) current.first = at;
    if (at > current.last) current.last = at;

    // A reservation's number follows a letter.
    const from = isDigit(bytes[idFrom]) ? idFrom : idFrom + 1;
    const to = digitsEnd(bytes, from, entityIdTo);
    const number = whole(bytes, from, to);
    if (number === undefined) return;
    const name = pooledBytes(bytes, find(bytes, to, entityIdTo, DOT) + 1, entityIdTo) ?? "";
    const { servers } = current;
    let server = servers[0]?.name === name ? servers[0] : servers.find((known) => known.name === name);
    if (!server) {
      server = { name, records: 0, highest: -1, submitted: [] };
      if (servers.length < MAX_SERVERS) servers.push(server);
    }
    server.records++;
    if (number <= server.highest) return;
    server.highest = number;
    if ((letter === QUEUED || letter === RESERVED) && server.submitted.length < SUBMISSIONS_KEPT)
      server.submitted.push(number);
  }

  flush(): void {
    if (this.current) this.sink.fact(accountingDays, isoDate(this.current.day).slice(0, 7), this.current);
    this.current = null;
  }
}
