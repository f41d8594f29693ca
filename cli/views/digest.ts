import { digestQuestion } from "../../lib/questions/digest/digest.ts";
import { asHtml, asMarkdown } from "../../lib/questions/digest/formats.ts";
import { outlineOf } from "../../lib/questions/digest/outline.ts";
import { choiceOption } from "../options.ts";
import { reportCaveats } from "../output/caveats.ts";
import { jsonText } from "../output/json.ts";
import { printAll } from "../output/stdout.ts";
import { queryCommand } from "../query.ts";

export const define = queryCommand({
  description:
    "Say what finished and what broke in a period, what to run, how far the work is, " +
    "and usage and waste against the period before.",
  asks: [digestQuestion],
  options: [choiceOption("--format <format>", "how to print it", ["markdown", "html", "json"]).default("markdown")],
  examples: [
    ["digest crab_projects --from 24h", "the last day of these tasks"],
    ["digest --from 7d --owner alice --format html > week.html", "one user's week, from the service"],
  ],

  async run(query) {
    const format: string = query.options.format;
    const digest = await query.whole(digestQuestion);
    const asPage = format === "html" ? asHtml : asMarkdown;
    printAll(format === "json" ? jsonText(digest) : [asPage(outlineOf(digest, query.zone))]);
    // Every format holds the caveats, so they are only noted for --strict.
    reportCaveats(digest, "json");
  },
});
