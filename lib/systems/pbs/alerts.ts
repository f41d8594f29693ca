import * as z from "zod";
import type { Notice } from "../../core/alert.ts";
import type { EntityRule } from "../../core/alert-rule.ts";
import { utcTime } from "../../util/wording.ts";
import { type NodeSnapshot, type PbsNode, pbsNodes } from "./model/nodes.ts";

/** A node is offline, asleep or being provisioned because someone meant it to be. */
const FAILED = /\b(?:down|state-unknown|stale|unresolvable|offline_by_mom)\b/i;
const OFFLINE = /\boffline\b/i;
/** Past this, as when a rack loses power, one alert names them. */
const MAX_SINGLE_ALERTS = 5;
const NAMES_SHOWN = 30;

const options = { offline: z.boolean().default(false) };

function noticeOf(nodes: readonly PbsNode[], host: string, at: number): Notice {
  const slots = nodes.reduce((sum, node) => sum + node.slots, 0);
  const named = nodes.slice(0, NAMES_SHOWN).map(({ name, state }) => `${name} (${state})`);
  if (nodes.length > NAMES_SHOWN) named.push(`${nodes.length - NAMES_SHOWN} more`);
  const only = nodes.length === 1 ? nodes[0] : undefined;
  return {
    subject: only?.name ?? host,
    title: "PBS node down",
    summary: `${only?.state ?? `${nodes.length} nodes`}, ${slots} slots`,
    details: [`At ${utcTime(at)}, pbsnodes listed ${named.join(", ")}.`],
    quotes: [...new Set(nodes.flatMap(({ comment }) => comment ?? []))].slice(0, MAX_SINGLE_ALERTS),
    command: "jobtrail nodes --state down",
  };
}

/** Once for each time that a node goes down. It remembers the nodes that have not been up since their alert. */
export const nodeDown: EntityRule<typeof options, string[], NodeSnapshot> = {
  kind: "node-down",
  onByDefault: false,
  options,
  watches: pbsNodes,
  check({ at, nodes }, { host, options, memory }) {
    const alerted = new Set(memory);
    const isDown = ({ state }: PbsNode) => FAILED.test(state) || (options.offline && OFFLINE.test(state));
    const down = nodes.filter((node) => isDown(node) || (!node.up && alerted.has(node.name)));
    const fresh = down.filter(({ name }) => !alerted.has(name));
    const groups = fresh.length > MAX_SINGLE_ALERTS ? [fresh] : fresh.map((node) => [node]);
    return { notices: groups.map((group) => noticeOf(group, host, at)), memory: down.map(({ name }) => name) };
  },
};
