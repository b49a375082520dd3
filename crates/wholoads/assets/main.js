// Starts the page: a report holds its contents, and otherwise they come from the server.

import { Frame } from "./frame.js";
import { Session } from "./session.js";
import { restoreTheme } from "./theme.js";

/** @param {string} base64 Gzipped JSON. */
function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

restoreTheme();
const embedded = document.getElementById("contents")?.textContent;
if (embedded) {
  new Frame().show(await unpacked(embedded));
} else {
  const session = new Session();
  const frame = new Frame(session);
  void session.follow(() => frame.show(session.contents));
}
