import { posix } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

export interface Source {
  /** The project's files that it imports in any way, by their paths from the root. */
  imports: string[];
  /** Its strings and the names of its properties. */
  words: string[];
}

export function readSource(path: string, text: string): Source {
  const { program, errors } = parseSync(path, text);
  if (errors[0]) throw new Error(`${path}: ${errors[0].message}`);
  const imports = new Set<string>();
  const words = new Set<string>();
  const addImport = ({ source }: { source: object | null }) => {
    const name = source && "value" in source ? String(source.value) : "";
    if (name.startsWith(".")) imports.add(posix.join(posix.dirname(path), name));
  };
  const addName = (node: object) => "name" in node && words.add(String(node.name));
  new Visitor({
    ImportDeclaration: addImport,
    ImportExpression: addImport,
    ExportAllDeclaration: addImport,
    ExportNamedDeclaration: addImport,
    TSImportType: addImport,
    Literal: ({ value }) => typeof value === "string" && words.add(value),
    TemplateElement: ({ value }) => words.add(value.raw),
    Property: ({ key }) => addName(key),
    MemberExpression: ({ property }) => addName(property),
  }).visit(program);
  return { imports: [...imports], words: [...words] };
}
