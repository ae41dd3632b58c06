// The users of the store, and the enrolments under way.

import { call } from "./api.js";
import { showPrevious } from "./camera.js";
import { $, choose, confirmed, element, person, write } from "./dom.js";
import { form } from "./form.js";
import { lock } from "./lock.js";
import { reporting, showSignature, shownUser, tell } from "./panel.js";
import { fill, nothing, rowButton, tag } from "./rows.js";

let asked = 0;
let unfinished = [];

export const takesOf = (name) => unfinished.find((one) => one.name === name)?.takes ?? 0;

export async function refreshUsers(needed) {
  const [turn, shown, { input }] = [++asked, shownUser(), form()];
  const answer = await call("users", { search: $("search").value, shown });
  if (turn !== asked) return;
  ({ unfinished } = answer);
  if (answer.gone && shown === shownUser()) {
    forgetSignature();
    tellGone(shown);
  }
  showProgress(answer, needed);
  const { users, count } = answer;
  write("user-count", count > users.length ? `first ${users.length} of ${count}` : `${count || ""}`);
  const rows = [...unfinished.map((one) => unfinishedRow(one, needed)), ...users.filter(Boolean).map((user) => userRow(user, input))];
  const empty = $("search").value.trim() ? "No name contains that." : "Nobody is enrolled yet.";
  fill($("users"), [input, unfinished, users, empty], rows.length ? rows : [nothing(empty)]);
}

function showProgress({ named, modality }, needed) {
  const begun = unfinished.find(({ name }) => name === form().name);
  const takes = begun?.takes ?? 0;
  $("steps").replaceChildren(...Array.from({ length: needed }, (_, i) => element("i", { className: i < takes ? "done" : "" })));
  write("progress", begun?.takes === null ? "The earlier takes have expired" : `${takes} of ${needed} takes`, takes && begun.replace ? ", to replace the signature" : "");
  $("start-over").hidden = !begun;
  const signature = named?.signatures.find((one) => one.modality === modality);
  $("replace-field").hidden = !signature || takes > 0;
  if (signature) write("enrolled-with", signature.with);
}

function unfinishedRow({ name, takes }, needed) {
  const carryOn = () => {
    $("name").value = name;
    choose("task", "enrol");
    $("name").focus();
  };
  return element("li", {}, person(name), tag(takes === null ? "takes expired" : `${takes} of ${needed} takes`, "unfinished"), rowButton("Continue", name, carryOn));
}

function userRow({ name, signatures, wait }, input) {
  async function change(path, headline, detail) {
    const { found } = await call(`users/${path}`, { input, user: name });
    if ((!found || path === "delete") && [name, ""].includes(shownUser())) forgetSignature();
    if (found) tell("", [headline, person(name)], detail);
    else tellGone(name);
  }
  const erase = async () =>
    (await confirmed(["Delete ", person(name), "?"], "Their name and enrolled signatures are erased for good. Takes collected for a data set stay in its folder.", "Delete")) &&
    change("delete", "Deleted ", "Their name and signatures have left the store.");
  const reset = async () =>
    (await confirmed(["Reset ", person(name), "?"], "The takes added since they enrolled are erased. Do this if someone else was let in as them.", "Reset")) &&
    change("reset", "Reset ", "Only the takes that they enrolled with are left.");
  const unlock = () => change("unlock", "Unlocked ", "Their failures are forgotten.");

  const learnt = signatures.reduce((sum, one) => sum + one.learnt, 0);
  const how = signatures.length ? `enrolled with ${signatures.map((one) => one.with).join(" and with ")}` : "cannot be read";
  const since = learnt ? `, and ${learnt} later take${learnt > 1 ? "s" : ""}` : "";
  return element(
    "li",
    {},
    element("div", {}, person(name), element("small", { className: "quiet" }, how, since), wait === 0 ? "" : tag(lock(wait), "locked")),
    wait === 0 ? "" : rowButton("Unlock", name, unlock),
    learnt ? rowButton("Reset", name, reset) : "",
    rowButton("Delete", name, erase),
  );
}

const tellGone = (name) => tell("warn", [person(name), " is no longer enrolled"], "They were deleted elsewhere.");

function forgetSignature() {
  showSignature(null);
  showPrevious(null);
}

$("start-over").onclick = reporting(async () => {
  const { name, input } = form();
  if (!(await confirmed(["Start ", person(name), "’s enrolment over?"], "The takes so far are erased.", "Start over"))) return;
  await call("enrolment/discard", { input, user: name });
  forgetSignature();
  tell("", ["Erased the takes of ", person(name)], "Their enrolment starts from the first take.");
});
