import { render } from "preact";
import { App } from "./app.tsx";
import { snapshotSource } from "./data/snapshot-source.ts";
import { linkOnlyWhere } from "./links.ts";
import { SignedIn } from "./sign-in.tsx";

const root = document.body.appendChild(document.createElement("div"));
const packed = document.getElementById("snapshot")?.textContent;

if (packed) {
  snapshotSource(packed).then(
    ({ source, holds }) => {
      linkOnlyWhere(holds);
      render(<App source={source} />, root);
    },
    () => render(<p class="error">This report file is damaged, or this browser is too old to unpack it.</p>, root),
  );
} else {
  render(<SignedIn />, root);
}
