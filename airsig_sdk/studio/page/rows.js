// The parts of a list's row.

import { element } from "./dom.js";
import { reporting } from "./panel.js";

export const tag = (content, tone = "") => element("span", { className: `tag ${tone}` }, content);

export const nothing = (text) => element("li", { className: "quiet" }, text);

/** The second click of a double click is ignored: another button may be under the pointer by then. */
export function rowButton(label, subject, action) {
  const onclick = reporting(async ({ detail: clicks }) => clicks > 1 || action());
  return element("button", { className: "plain", ariaLabel: `${label} ${subject}`, onclick }, label);
}

/** Leaves a list alone unless its `data` has changed, so that no button is replaced in mid-click. */
export function fill(list, data, rows) {
  if (list.shows === JSON.stringify(data)) return;
  list.shows = JSON.stringify(data);
  const focused = list.contains(document.activeElement);
  list.replaceChildren(...rows);
  if (focused) list.closest("section").querySelector("h2").focus({ preventScroll: true });
}
