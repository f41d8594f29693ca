// Plays an earlier release: its workers write an older format, and derive other totals and rows from the same facts.
import { AsyncLocalStorage } from "node:async_hooks";
import { FORMAT_VERSION } from "../../lib/service/store/documents.ts";
import { ENTITY_TYPES } from "../../lib/systems/index.ts";

const earlier = new AsyncLocalStorage();

for (const type of ENTITY_TYPES) {
  const { addTotals, row } = type;
  type.row = (item) => (earlier.getStore() ? { ...row(item), outdated: true } : row(item));
  if (!addTotals) continue;
  type.addTotals = (item, add, wants) => {
    // It lacks one aggregate, and counts the others twice.
    const twice = (aggregate, ...rest) => {
      if (aggregate !== type.aggregates[0]) for (const _ of [1, 2]) add(aggregate, ...rest);
    };
    addTotals(item, earlier.getStore() ? twice : add, wants);
  };
}

const withFormat = (item, format) => (item?.format ? { ...item, format: { N: String(format) } } : item);

export const asEarlierRelease = (run) => earlier.run(true, run);

/** To the earlier release, whatever it reads is of its own format. */
export async function performAsEarlierRelease(perform, command, input) {
  const output = await perform(
    command,
    input.Item ? { ...input, Item: withFormat(input.Item, FORMAT_VERSION - 1) } : input,
  );
  const own = (item) => withFormat(item, FORMAT_VERSION);
  if (output.Responses) {
    return {
      Responses: Object.fromEntries(Object.entries(output.Responses).map(([table, items]) => [table, items.map(own)])),
    };
  }
  return { ...output, Item: own(output.Item), Items: output.Items?.map(own) };
}
