import type { Caveat } from "../../lib/core/caveat.ts";
import { count } from "../../lib/util/wording.ts";
import { Prose } from "./blocks.tsx";

/** What the numbers beside it lack. Several are folded, so that they do not hide the numbers. */
export function Caveats({ of }: { of: readonly Caveat[] }) {
  const messages = [...new Set(of.map(({ host, message }) => (host ? `${host}: ${message}` : message)))];
  const [first, ...others] = messages;
  if (!first) return null;
  return (
    <div class="caveats" role="note">
      <p>
        <strong>Incomplete.</strong> <Prose>{first}</Prose>
      </p>
      {others.length > 0 && (
        <details>
          <summary>And {count(others.length, "more caveat")}</summary>
          {others.map((message) => (
            <p key={message}>
              <Prose>{message}</Prose>
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
