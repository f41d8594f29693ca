import { posix } from "node:path";
import { type Format, HEAD_BYTES, type Sink } from "../../../core/format.ts";
import { DIRECTORIES } from "../entities/directory.ts";
import { PARENT_LINKS } from "../entities/links.ts";
import { type Declaration, NODES } from "../entities/node.ts";
import { type DagSettings, WORKFLOWS } from "../entities/workflow.ts";
import { baseName, dagPathOf, directoryOf, inlinePath, locatePart, memberId, normalPath, pathFrom } from "../paths.ts";
import { submitRedactor } from "../redact/submit.ts";
import { integer, NAME_BYTES, unquote } from "../text.ts";
import { LINE_BYTES, lineReader, NODE_NAME_LENGTH, signAt } from "./lines.ts";
import { addSubmit } from "./submit.ts";

const SIGN =
  /^(?:(?:JOB|NODE)[ \t]+\S{1,400}[ \t]+(?:\S{1,1000}\.(?:sub|submit|condor)\b|\{|@=\w)|SUBDAG[ \t]+EXTERNAL[ \t])/im;
const RESCUE_NAME = /\.rescue\d{3}$/;
const NODE_COMMANDS = new Set(["JOB", "NODE", "FINAL", "PROVISIONER", "SERVICE"]);

/** A submit description that is being read: `{` to `}`, or `@=tag` to `@tag`. */
type Inline = { name: string; node: string | null; closing: string; text: string };
type State = { announced: boolean; continued: string; inline?: Inline | null };

const closingOf = (word = "") => (word === "{" ? "}" : /^@=\w/.test(word) ? `@${word.slice(2)}` : null);

function optionsIn(words: readonly string[]): Declaration {
  const upper = words.map((word) => word.toUpperCase());
  const directory = upper.includes("DIR") ? words[upper.indexOf("DIR") + 1] : undefined;
  return { ...(directory && { directory }), ...(upper.includes("DONE") && { done: true }) };
}

const wordsOf = (line: string): string[] => (line.match(/"[^"]{0,1000}"|\S+/g) ?? []).map(unquote);

/** A value with `=` or a space is left out: it may be an environment, and is hardly part of a file name. */
function variablesOf(line: string): [string, string][] {
  const assignments = line.matchAll(/\s(\w{1,100})\s{0,20}=\s{0,20}"((?:[^"\\]|\\.){0,10000})"/g);
  return [...assignments]
    .map(([, name = "", value = ""]): [string, string] => [name.toLowerCase(), value])
    .filter(([name, value]) => /^[\w./+-]{1,200}$/.test(value) && !/env/.test(name));
}

class DagFile {
  private readonly directory: string;

  constructor(
    private readonly key: string,
    private readonly sink: Sink,
    private readonly state: State,
  ) {
    this.directory = directoryOf(key);
  }

  read(text: string, offset: number): void {
    if (this.state.inline) {
      this.readInline(this.state.inline, text, offset);
      return;
    }
    const line = `${this.state.continued}${text.trimStart()}`.slice(0, LINE_BYTES);
    this.state.continued = "";
    if (line.startsWith("#") || /^PARENT\s/i.test(line)) return;
    if (line.endsWith("\\")) {
      this.state.continued = `${line.slice(0, -1)} `;
      return;
    }
    const [command = "", ...words] = wordsOf(line);
    if (words[0]) this.command(command.toUpperCase(), words, line, offset);
  }

  private readInline(inline: Inline, line: string, offset: number): void {
    const [first, ...rest] = wordsOf(line);
    if (first !== inline.closing) {
      inline.text = `${inline.text}${line}\n`.slice(0, LINE_BYTES);
      return;
    }
    this.state.inline = null;
    addSubmit(this.sink, inlinePath(this.key, inline.name), inline.text);
    if (inline.node && rest.length > 0) this.declare(inline.node, optionsIn(rest), offset);
  }

  private command(command: string, words: string[], line: string, offset: number): void {
    const declare = (node: string | undefined, declaration: Declaration) => this.declare(node, declaration, offset);
    const [first = "", second, third] = words.map((word) => word.slice(0, NAME_BYTES));
    const upper = words.map((word) => word.toUpperCase());
    const options = (from: number) => optionsIn(words.slice(from));
    const closing = closingOf(second);

    if (command === "SUBMIT-DESCRIPTION" && closing) this.state.inline = { name: first, node: null, closing, text: "" };
    else if (NODE_COMMANDS.has(command) && second) {
      if (closing) this.state.inline = { name: first, node: first, closing, text: "" };
      declare(first, {
        submitFile: closing ? first : second,
        ...options(2),
        ...(command === "SERVICE" && { service: true }),
      });
    } else if (command === "SUBDAG" && second && third) {
      declare(second, { subDag: third, ...options(3) });
      this.linkChild(second, pathFrom(options(3).directory ?? ".", third));
    } else if (command === "SPLICE" && second) this.markPart(second, options(2).directory);
    else if (command === "INCLUDE") this.markPart(first);
    else if (command === "SCRIPT") {
      // `DEFER status time` and `DEBUG file type` may come first.
      const at = upper.findIndex((word, index) => index % 3 === 0 && ["PRE", "POST", "HOLD"].includes(word));
      if (upper[at] === "POST") declare(words[at + 1], { post: true });
    } else if (command === "RETRY") declare(first, { retries: integer(second) ?? 0 });
    else if (command === "PRE_SKIP") declare(first, { preSkip: integer(second) ?? 0 });
    else if (command === "DONE") declare(first, { done: true });
    else if (command === "VARS") {
      const variables = variablesOf(line);
      if (variables.length > 0) declare(first, { variables });
    } else if (command === "JOBSTATE_LOG") {
      const path = pathFrom(this.directory, posix.isAbsolute(first) ? baseName(first) : first);
      for (const directory of new Set([this.directory, directoryOf(path)])) {
        this.sink.fact(DIRECTORIES, directory, { type: "claim", path, dag: this.key });
      }
    }
  }

  private declare(node: string | undefined, declaration: Declaration, offset: number): void {
    if (!node) return;
    if (node.length > NODE_NAME_LENGTH) {
      const message = `Skipped a node whose name is longer than ${NODE_NAME_LENGTH} characters`;
      this.sink.problem({ offset, severity: "damage", code: "long-name", message });
    } else if (node.toUpperCase() === "ALL_NODES") {
      const { post, retries } = declaration;
      this.announce({ ...(post && { post }), ...(retries !== undefined && { retries }) });
    } else {
      if (!this.state.announced) this.announce({});
      this.sink.fact(NODES, memberId(this.key, node), { type: "declared", declaration });
    }
  }

  private announce(settings: DagSettings): void {
    if (!this.state.announced) this.sink.fact(DIRECTORIES, this.directory, { type: "dag", path: this.key });
    this.state.announced = true;
    this.sink.fact(WORKFLOWS, this.key, { type: "dag", settings });
  }

  private linkChild(node: string, dag: string): void {
    if (posix.isAbsolute(dag)) this.sink.fact(PARENT_LINKS, dag, { node, uuid: null, key: this.key });
    else this.sink.fact(WORKFLOWS, pathFrom(this.directory, dag), { type: "parent", key: this.key, node });
  }

  private markPart(file: string, directory?: string): void {
    const part = { file, ...(directory && { directory }) };
    const { key, folder } = locatePart(this.directory, part);
    this.announce({});
    this.sink.fact(WORKFLOWS, this.key, { type: "has-part", part });
    this.sink.fact(WORKFLOWS, key, { type: "part", folder });
  }
}

export const dagFormat: Format = {
  name: "dagman-dag",
  whole: false,
  datedByFile: false,
  redact: submitRedactor,
  maxHeldBytes: 2 * LINE_BYTES,
  claim(head, path) {
    if (path.endsWith(".dag")) return signAt(head, SIGN) ?? HEAD_BYTES;
    // `x.dag.bak` and `x.dag~` are not workflows.
    return baseName(path).includes(".dag") && !path.endsWith(".dagman") ? null : signAt(head, SIGN);
  },
  open: (file, sink, saved) =>
    lineReader<State>(sink, saved, (state = { announced: false, continued: "" }) => {
      const dag = new DagFile(normalPath(file.path), sink, state);
      return { state, readsUnendedLine: true, line: (text, offset) => dag.read(text, offset) };
    }),
};

export const rescueFormat: Format = {
  name: "dagman-rescue",
  whole: false,
  datedByFile: false,
  redact: submitRedactor,
  maxHeldBytes: 2 * LINE_BYTES,
  claim: (_head, path) => (RESCUE_NAME.test(path) ? 0 : null),
  open: (file, sink, saved) =>
    lineReader<null>(sink, saved, () => ({
      state: null,
      readsUnendedLine: false,
      line(text) {
        const node = /^DONE\s+(\S+)$/i.exec(text)?.[1];
        if (!node || node.length > NODE_NAME_LENGTH) return;
        sink.fact(NODES, memberId(dagPathOf(file.path), node), { type: "rescued" });
      },
    })),
};
