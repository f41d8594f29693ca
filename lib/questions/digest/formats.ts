import { type Markup, oneLine } from "../alerts/markup.ts";
import type { Block, Line } from "./outline.ts";

type Inline = Pick<Markup, "prose" | "literal">;

const lineOf = (line: Line, { prose, literal }: Inline) =>
  line.map((part) => (typeof part === "string" ? prose(part) : literal(part.literal))).join(" ");

/** For plain e-mail and for chat, which share no headings or lists. */
export function asText(blocks: readonly Block[], markup: Inline): string {
  const textOf = (block: Block) => {
    if (block.kind === "list") return block.lines.map((line) => `• ${lineOf(line, markup)}`).join("\n");
    if (block.kind === "commands") return block.commands.map(markup.literal).join("\n");
    const text = lineOf(block.line, markup);
    return block.kind === "title" || block.kind === "paragraph"
      ? text
      : `\n${block.kind === "heading" ? text.toUpperCase() : text}`;
  };
  return blocks.map(textOf).join("\n");
}

/** Longer than any run of backticks in the text, which therefore cannot end it. */
function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

const MARKDOWN: Inline = {
  // The marks of CommonMark, and what makes a bare address or a mention into a link.
  prose: (text) => oneLine(text).replace(/[\\`*[\]<>&|~#$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&"),
  literal(text) {
    const [fence, pad] = [fenceFor(text, 1), text.includes("`") ? " " : ""];
    return fence + pad + oneLine(text) + pad + fence;
  },
};

export function asMarkdown(blocks: readonly Block[]): string {
  const textOf = (block: Block) => {
    if (block.kind === "list") return block.lines.map((line) => `- ${lineOf(line, MARKDOWN)}`).join("\n");
    if (block.kind !== "commands")
      return (
        { title: "# ", heading: "## ", subheading: "### ", paragraph: "" }[block.kind] + lineOf(block.line, MARKDOWN)
      );
    const fence = fenceFor(block.commands.join(), 3);
    return [`${fence}sh`, ...block.commands.map(oneLine), fence].join("\n");
  };
  return `${blocks.map(textOf).join("\n\n")}\n`;
}

const escaped = (text: string) => oneLine(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const HTML: Inline = { prose: escaped, literal: (text) => `<code>${escaped(text)}</code>` };

/** A page that runs and loads nothing. Its styles are inline, as mail readers drop any others. */
export function asHtml(blocks: readonly Block[]): string {
  const textOf = (block: Block) => {
    if (block.kind === "list")
      return `<ul>\n${block.lines.map((line) => `<li>${lineOf(line, HTML)}</li>\n`).join("")}</ul>`;
    if (block.kind === "commands")
      return `<pre style="background:#8882;padding:.6em;white-space:pre-wrap">${block.commands.map(escaped).join("\n")}</pre>`;
    const tag = { title: "h1", heading: "h2", subheading: "h3", paragraph: "p" }[block.kind];
    return `<${tag}>${lineOf(block.line, HTML)}</${tag}>`;
  };
  return [
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>jobtrail digest</title>',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'"></head>`,
    '<body style="font:15px/1.45 system-ui,sans-serif;max-width:60em;margin:1em auto;padding:0 1em;overflow-wrap:anywhere">',
    ...blocks.map(textOf),
    "</body></html>\n",
  ].join("\n");
}
