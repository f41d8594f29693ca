import { channelStates, queues } from "../../alerts/store.ts";
import type { Database } from "../../store/table.ts";
import { failed, type Outcome, unless, warning } from "./check.ts";

export async function checkChannels(database: Database): Promise<Outcome[]> {
  const [states, waiting] = await Promise.all([channelStates(database), queues(database)]);
  const advice = "Mend its address or its receiver, and try it with jobtrail test-alert.";
  const problems = Array.from(states, ([channel, { body }]) => {
    const alerts = waiting.get(channel)?.length ?? 0;
    // With none waiting its alerts were given up, and only the next one can show that it works again.
    const outcome = alerts > 0 ? failed : warning;
    return body.failures > 0 && outcome(`The channel ${channel} fails (${body.error}). Waiting: ${alerts}`, advice);
  });
  return unless(problems, "No channel fails");
}
