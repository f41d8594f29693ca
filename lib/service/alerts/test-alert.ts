import { randomUUID } from "node:crypto";
import { type Alert, alertId, alertOf, TEST_KIND } from "../../core/alert.ts";

/** With neither a host nor an owner it goes to every channel. */
export function testAlert(now: number, { host = "", owner }: { host?: string; owner?: string }): Alert {
  const notice = {
    subject: "test-alert",
    owner,
    title: "Test of jobtrail alerts",
    summary: "This channel works. Nothing is wrong.",
  };
  return alertOf(notice, { id: alertId([randomUUID()]), kind: TEST_KIND, host, at: Math.floor(now) });
}
