// The result panel: a message, the scores, and the signature that they are about.

import { $, element, person, sentence, write } from "./dom.js";
import { view } from "./viewer.js";

const FULL_SCORE = 80;
const TOAST_MS = 8000;

let owner = "";
let subject = "";
let toastTimer;

/** `tone` is "good", "bad", "warn" or "". Headline and detail are text, or lists of text and nodes. `name` is whose take it was. */
export function tell(tone, headline, detail, { toast = true, name = "" } = {}) {
  subject = name;
  $("outcome").className = tone;
  $("headline").replaceChildren(...[headline].flat(Infinity));
  $("detail").replaceChildren(...[detail].flat(Infinity));
  $("scores").hidden = $("toast").hidden = true;
  const { top, bottom } = $("outcome").getBoundingClientRect();
  if (toast && (top < 0 || bottom > innerHeight)) repeatInView(tone);
}

export function clearPanel() {
  showSignature(null);
  tell("", "No signature yet", "Each take appears here, with what came of it.", { toast: false });
}

/** One person's result must not stay up beside the next person's name. */
export function clearUnlessAbout(name) {
  if (subject && subject !== name) clearPanel();
}

function repeatInView(tone) {
  const copy = (id) => $(id).cloneNode(true).childNodes;
  $("toast").replaceChildren(element("strong", {}, ...copy("headline")), element("p", {}, ...copy("detail")));
  Object.assign($("toast"), { className: tone, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), TOAST_MS);
}

export const complain = (error) => tell("warn", "That did not work", sentence(error.message));

/** An event handler whose failure is shown, and after which the page asks the server what has changed. */
export const reporting = (action) => async (event) => {
  await action(event).catch(complain);
  document.dispatchEvent(new Event("changed"));
};

/** `user` is whose enrolled signature the figure shows or resembles, if anyone's. */
export function showSignature(figure, user = "", caption = "") {
  owner = user;
  write("caption", caption || (figure ? "Drag or use the arrow keys to turn" : "The signature appears here"));
  view(figure);
}

export const shownUser = () => owner;

export function showScores(rows, threshold) {
  const share = (score) => `${(100 * score) / Math.max(FULL_SCORE, 1.25 * threshold)}%`;
  const cells = rows.flatMap(({ name, score }) => {
    const bar = element("span", { className: score >= threshold ? "bar passed" : "bar" });
    bar.style.setProperty("--score", share(score));
    return [person(name), bar, element("b", {}, `${Math.floor(score)}`)];
  });
  $("scores").style.setProperty("--threshold", share(threshold));
  $("scores").replaceChildren(...cells, element("span", { className: "quiet mark" }, `pass mark ${threshold}`));
  $("scores").hidden = !rows.length;
}
