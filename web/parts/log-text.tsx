import { useLayoutEffect, useRef, useState } from "preact/hooks";
import stripAnsi from "strip-ansi";

/** A log's own text, less a terminal's colour codes. A program's output opens `atEnd`, where its error is. */
export function Text({ label, atEnd, children }: { label: string; atEnd?: boolean; children: string }) {
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (atEnd) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [children]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms
    <pre ref={element} tabIndex={0} role="group" aria-label={label}>
      {stripAnsi(children)}
    </pre>
  );
}

export function Command({ text }: { text: string }) {
  // A refresh can change the command, and the clipboard then holds the old one.
  const [copied, setCopied] = useState("");
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <p class="command">
      <code title={text}>{text}</code>
      {navigator.clipboard && (
        <button type="button" onClick={copy} onBlur={() => setCopied("")}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </p>
  );
}
