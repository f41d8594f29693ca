import type { ParamsOf, Question } from "../../core/question.ts";
import { QUESTIONS, type Questions } from "../../questions/index.ts";
import type { Client, Whole } from "../client.ts";
import { filesClient } from "../files.ts";
import { type ServiceAddress, serviceClient } from "../http.ts";
import { type LogOptions, type Paths, readLogs } from "./options.ts";

type Params<Q extends Question> = Omit<ParamsOf<Q>, "cursor">;

/** A method for each route of the API, with that route's parameters. A list comes whole, unless `limit` is given. */
export type Jobtrail = {
  [Name in keyof Questions]: Record<never, never> extends Params<Questions[Name]>
    ? (params?: Params<Questions[Name]>) => Promise<Whole<Questions[Name]>>
    : (params: Params<Questions[Name]>) => Promise<Whole<Questions[Name]>>;
};

function methodsOf(client: Client): Jobtrail {
  const method =
    (question: Question) =>
    (params = {}) =>
      client.whole(question, params as never);
  return Object.fromEntries(Object.entries(QUESTIONS).map(([name, question]) => [name, method(question)])) as never;
}

/** Reads the logs once. Throws a QueryError if a path cannot be read, or if there is no log among them. */
export async function openLogs(paths: Paths, options: LogOptions & { host?: string } = {}): Promise<Jobtrail> {
  return methodsOf(filesClient(await readLogs(paths, options)));
}

/** By default the service at JOBTRAIL_URL, with the token in JOBTRAIL_TOKEN. */
export function connect(service?: ServiceAddress): Jobtrail {
  return methodsOf(serviceClient(service));
}
