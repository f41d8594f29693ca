export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: string | AsyncIterable<Buffer>;
  /** Called once the reply is sent or abandoned. */
  release?(): void;
}

/** A refusal, with the code that AWS gives it. */
export class AwsError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function notImplemented(what: string): AwsError {
  return new AwsError(501, "NotImplemented", `jobtrail's local endpoint does not implement ${what}`);
}

export function jsonReply(body: object, status = 200): Reply {
  return { status, headers: { "content-type": "application/x-amz-json-1.0" }, body: JSON.stringify(body) };
}

type XmlValue = string | number | boolean | undefined | XmlValue[] | XmlFields;
export interface XmlFields {
  [name: string]: XmlValue;
}

export function xmlReply(root: string, content: XmlFields, status = 200): Reply {
  const body = `<?xml version="1.0" encoding="UTF-8"?>\n${element(root, content)}`;
  return { status, headers: { "content-type": "application/xml" }, body };
}

function element(name: string, value: XmlValue): string {
  if (value === undefined) return "";
  if (Array.isArray(value)) return value.map((each) => element(name, each)).join("");
  const content =
    typeof value === "object"
      ? Object.entries(value)
          .map(([field, each]) => element(field, each))
          .join("")
      : String(value).replace(/[&<>\p{Cc}]/gu, (character) => `&#x${character.charCodeAt(0).toString(16)};`);
  return `<${name}>${content}</${name}>`;
}
