import { NAME_BYTES } from "../text.ts";

const MAX_DEPTH = 4;

/** Fills in each `$(name)` that `lookUp` knows, by its lower-case name. It is meant for paths, and cuts at their limit. */
export function expandMacros(text: string, lookUp: (name: string) => string | undefined): string {
  let expanded = text.slice(0, NAME_BYTES);
  for (let depth = 0; depth < MAX_DEPTH && expanded.includes("$("); depth++) {
    expanded = expanded
      .replace(/\$\((\w{1,100})\)/g, (macro, name: string) => lookUp(name.toLowerCase())?.slice(0, NAME_BYTES) ?? macro)
      .slice(0, NAME_BYTES);
  }
  return expanded;
}
