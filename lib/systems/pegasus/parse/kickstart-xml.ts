import { unescapeXml } from "../../../util/xml-text.ts";
import type { InvocationRecord } from "../model/job-files.ts";
import { invocationRecord, MAX_ARGUMENTS, withoutMiddle } from "./invocation.ts";

// Records come cut off, and with bare `&` and control bytes, all of which an XML parser refuses. So they are scanned.

interface Element {
  attribute(name: string): string | undefined;
  /** Up to its end tag, or to the end of the record if that is missing. */
  content: string;
  closed: boolean;
}

/** The elements of one name whose start tag is complete. */
function* elements(xml: string, name: string): Generator<Element> {
  const start = new RegExp(`<${name}(?=[\\s/>])[^<>]*>`, "g");
  for (let tag = start.exec(xml); tag; tag = start.exec(xml)) {
    const [text] = tag;
    const end = text.endsWith("/>") ? start.lastIndex : xml.indexOf(`</${name}>`, start.lastIndex);
    const attribute = (key: string) => {
      const value = new RegExp(`\\s${key}="([^"]*)"`).exec(text)?.[1];
      return value === undefined ? value : unescapeXml(value);
    };
    yield { attribute, content: xml.slice(start.lastIndex, end === -1 ? xml.length : end), closed: end !== -1 };
    if (end === -1) return;
    start.lastIndex = end;
  }
}

function first(xml: string | undefined, name: string): Element | undefined {
  for (const element of elements(xml ?? "", name)) return element;
  return undefined;
}

const textOf = (element: Element | undefined) =>
  element?.closed ? unescapeXml(withoutMiddle(element.content)) : undefined;

function capturedText(xml: string, stream: string): string | undefined {
  for (const statcall of elements(xml, "statcall")) {
    if (statcall.attribute("id") === stream)
      return unescapeXml(withoutMiddle(first(statcall.content, "data")?.content ?? ""));
  }
  return undefined;
}

/** The oldest records have all the arguments in one element. */
function argumentsOf(job: string): string[] {
  const argv: string[] = [];
  for (const argument of elements(job, "arg")) if (argv.push(textOf(argument) ?? "") === MAX_ARGUMENTS) break;
  return argv.length > 0 ? argv : [textOf(first(job, "arguments")) ?? ""];
}

export function parseXmlRecord(xml: string): InvocationRecord {
  const root = first(xml, "invocation");
  const job = first(xml, "mainjob");
  const inJob = (name: string) => first(job?.content, name);
  const [usage, failure] = [inJob("usage"), inJob("failure")];
  const fields = {
    transformation: root?.attribute("transformation"),
    derivation: root?.attribute("derivation"),
    resource: root?.attribute("resource"),
    user: root?.attribute("user"),
    hostname: root?.attribute("hostname"),
    start: root?.attribute("start"),
    cwd: textOf(first(xml, "cwd")),
    condor: first(xml, "jobids")?.attribute("condor"),
    duration: job?.attribute("duration"),
    utime: usage?.attribute("utime"),
    stime: usage?.attribute("stime"),
    maxrss: usage?.attribute("maxrss"),
    exitcode: inJob("regular")?.attribute("exitcode"),
    signal: inJob("signalled")?.attribute("signal"),
    failure: failure && `${failure.attribute("error") ?? "?"} ${textOf(failure) ?? ""}`,
    executable: inJob("file")?.attribute("name"),
    stdout: capturedText(xml, "stdout"),
    stderr: capturedText(xml, "stderr"),
  };
  return invocationRecord(fields, argumentsOf(job?.content ?? ""));
}
