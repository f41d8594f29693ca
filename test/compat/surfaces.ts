const STATEFUL = /^AWS::(S3::Bucket|DynamoDB::Table|SQS::Queue|SNS::Topic|Logs::LogGroup|ApiGatewayV2::Api)$/;
/** CloudFormation replaces a resource when one of these changes. */
const IDENTIFYING = /^(BucketName|TableName|QueueName|TopicName|LogGroupName|KeySchema|FifoQueue|FifoTopic)$/;

/** Each flag in a command's help, with whether it takes a value, and its description. */
export function flagsIn(help: string) {
  const entries = [...help.matchAll(/^ {2}(-.*(?:\n {3,}\S.*)*)/gm)];
  return entries.flatMap(([, entry]) => {
    const [term] = entry.split(/\s{2,}/);
    const description = entry.slice(term.length).replace(/\s+/g, " ");
    return term.match(/(?<=^|\s)--?[\w-]+/g).map((name) => ({ name, takesValue: /[<[]/.test(term), description }));
  });
}

const ownNames = (value) =>
  Object.getOwnPropertyNames(value).filter((name) => !/^(length|name|prototype|constructor)$/.test(name));

/** A module's exports, and the methods of its classes. */
export function namesIn(module): string[] {
  return Object.entries(module).flatMap(([name, value]) => [
    name,
    ...(typeof value === "function" ? ownNames(value).map((member) => `${name}.${member}`) : []),
    ...ownNames(value.prototype ?? {}).map((member) => `${name}#${member}`),
  ]);
}

/** The resources that hold data or an address, which an upgrade must not replace, and the outputs. */
export function lastingPartsOf(stack: string, { Resources, Outputs = {} }): string[] {
  const resources = Object.entries(Resources)
    .filter(([, { Type }]) => STATEFUL.test(Type))
    .map(([id, { Type, Properties = {}, DeletionPolicy = "Delete" }]) => {
      const identity = Object.entries(Properties).filter(([name]) => IDENTIFYING.test(name));
      return [stack, id, Type, DeletionPolicy, ...identity.map(([name, value]) => `${name}=${JSON.stringify(value)}`)];
    });
  return [...resources, ...Object.keys(Outputs).map((name) => [stack, "output", name])].map((words) => words.join(" "));
}
