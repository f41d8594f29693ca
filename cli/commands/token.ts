import { type Command, InvalidArgumentError } from "commander";
import { tokenState } from "../../lib/service/access/token-state.ts";
import { knownHosts } from "../../lib/service/admin/hosts.ts";
import { createToken, listTokens, revokeToken, type Token } from "../../lib/service/store/tokens.ts";
import { machineZone } from "../../lib/util/zone.ts";
import { onService, openTarget, parseHost, type TargetOptions, withTarget } from "../admin/target.ts";
import { CommandError } from "../errors.ts";
import { type FormatOptions, parseName, withExamples, withFormat } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { note, warn } from "../output/messages.ts";
import { print } from "../output/stdout.ts";
import { type ListView, printList } from "../output/views.ts";
import { ageSeconds, parseTime } from "../time.ts";

const LONGEST_NAME = 200;

const now = () => Math.floor(Date.now() / 1000);
const shown = (time: number | null) => timeCell(time, machineZone());
const hostsCell = ({ hosts }: Token) => hosts?.join(", ") ?? "(all)";

const VIEW: ListView<Token & { state: string }> = {
  name: "tokens",
  columns: [
    { title: "ID", cell: (token) => token.id },
    { title: "NAME", cell: (token) => token.name },
    { title: "STATE", cell: (token) => token.state },
    { title: "HOSTS", cell: hostsCell },
    { title: "CREATED", cell: (token) => shown(token.created) },
    { title: "EXPIRES", cell: (token) => shown(token.expires) },
  ],
  fields: ["id", "name", "state", "hosts", "created", "expires", "revoked"],
};

function parseTokenName(name: string): string {
  if (name.length > LONGEST_NAME) throw new InvalidArgumentError(`Use at most ${LONGEST_NAME} characters.`);
  return parseName(name);
}

function expiryOf(text: string, created: number): number {
  const lifetime = ageSeconds(text);
  const expires = lifetime === null ? parseTime("--expires", text, machineZone()) : created + lifetime;
  if (expires <= created)
    throw new CommandError(`--expires ${text} is not in the future: give a date, or a span such as 90d`);
  return expires;
}

async function create(name: string, options: TargetOptions & { host?: string[]; expires?: string }): Promise<void> {
  const created = now();
  const expires = options.expires === undefined ? null : expiryOf(options.expires, created);
  const hosts = options.host ? [...new Set(options.host)].sort() : null;
  await onService(openTarget(options), async (service) => {
    const known = (await knownHosts(service)).map(({ host }) => host);
    for (const host of hosts ?? [])
      if (!known.includes(host)) warn(`no host ${host} has been added or has uploaded yet`);
    const { secret, token } = await createToken(service, { name, hosts, created, expires });
    const until = expires === null ? "until it is revoked" : `until ${shown(expires)}`;
    note(
      `Token ${token.id} reads ${hosts?.join(", ") ?? "every host"} at ${service.apiUrl} ${until}. It is shown only now:`,
    );
    print(`${secret}\n`);
  });
}

function list(options: TargetOptions & FormatOptions): Promise<void> {
  return onService(openTarget(options), async (service) => {
    const tokens = (await listTokens(service)).map((token) => ({ ...token, state: tokenState(token, now()) }));
    await printList(options.format, [tokens.sort((a, b) => a.created - b.created)], VIEW);
  });
}

function revoke(given: string, options: TargetOptions): Promise<void> {
  // Whoever finds a leaked token has the token, and not its id.
  const id = given.replace(/^jt_([0-9a-f]+)_.*/s, "$1");
  return onService(openTarget(options), async (service) => {
    const token = /^[0-9a-f]{1,64}$/.test(id) && (await revokeToken(service, id, now()));
    if (!token) throw new CommandError(`there is no token ${id}: jobtrail token list shows their ids`);
    note(`Token ${token.id} (${token.name}) is revoked.`);
  });
}

export function define(command: Command): void {
  withTarget(command.command("create"))
    .description("Make a token and print it, once. Only its hash is stored.")
    .argument("<name>", "who or what it is for", parseTokenName)
    .option(
      "--host <name>",
      "let it read only this host (repeatable; default: every host)",
      (name, earlier: string[] = []) => [...earlier, parseHost(name)],
    )
    .option("--expires <when>", "a span such as 90d, or a date such as 2030-01-31 (default: never)")
    .action(create);
  withTarget(withFormat(command.command("list")))
    .description("List the tokens, without their secrets.")
    .action(list);
  withTarget(command.command("revoke"))
    .description("Refuse a token from the next request on.")
    .argument("<id>", "the token's id, or the token itself", parseName)
    .action(revoke);
  withExamples(command, [
    ["token create grafana --stack Jobtrail", "a token for every host"],
    ["token create ann --host lxplus-ann --expires 90d --data ~/.jobtrail", "one host, for 90 days"],
  ]);
}
