/** How one kind of channel writes each part of a message. Every function makes its text harmless there. */
export interface Markup {
  prose(text: string): string;
  /** Shown as it is, such as a name or a command. */
  literal(text: string): string;
  link(label: string, url: string): string;
}

export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu, " ").trim();
}

/** For e-mail and terminals. */
export const PLAIN: Markup = {
  prose: oneLine,
  literal: oneLine,
  link: (label, url) => `${oneLine(label)}: ${oneLine(url)}`,
};

/**
 * Both servers act on `<!channel>` and `<address|label>` even inside a code span, and only Slack reads `&lt;` there,
 * so look-alikes stand in for the brackets, and for the backtick that would end the span.
 */
function codeSpan(text: string): string {
  const inert = oneLine(text)
    .replaceAll("`", "ˋ")
    .replaceAll("<", "‹")
    .replaceAll(">", "›")
    .replace(/(?<![a-z\d])@|@(?=channel|here|all|everyone)/gi, "@\u200b");
  return inert === "" ? "" : `\`${inert}\``;
}

/** A word or a number that no chat server takes for markup, a mention, an emoji or an address. */
const PLAIN_WORD = /^\(?(?:-?\d[\d.:-]*%?|[\p{L}\d][\p{L}\d'-]*)\)?[.,;:]?$/u;

function chatWord(word: string): string {
  if (PLAIN_WORD.test(word) && !/\d\.\d+\.\d|:\d+:/.test(word)) return word;
  const ending = /[.,;:]$/.test(word) ? word.slice(-1) : "";
  return codeSpan(word.slice(0, word.length - ending.length)) + ending;
}

/** What Slack and Mattermost both read alike. They disagree on bold, so there is none. */
export const CHAT: Markup = {
  prose: (text) => oneLine(text).split(/\s+/).map(chatWord).join(" "),
  literal: codeSpan,
  link(label, url) {
    const inert = url.replace(/[^\w%&+,./:;=?#~-]/gu, (mark) =>
      Buffer.from(mark).toString("hex").replace(/../g, "%$&"),
    );
    return /^https?:\/\//.test(url) ? `<${inert}|${label.replace(/[^\p{L}\d ]/gu, "")}>` : codeSpan(url);
  },
};
