// Joins the inputs to the tasks.

import { call, signIn } from "./api.js";
import { command, showPrevious, watch } from "./camera.js";
import { $, choose, chosen, sentence } from "./dom.js";
import { refreshLists } from "./lists.js";
import { complain, reporting, tell } from "./outcome.js";
import { clearPad, startPad } from "./pad.js";
import { hasName, needsName, startOver, startTasks, useTake } from "./tasks.js";
import { view } from "./viewer.js";

const GUIDES = {
  enrol: "Type a name, then write the same signature five times, briskly.",
  verify: "Type the name that the signer claims, then sign once.",
  identify: "Sign once, and AirSig looks for the signer among the users.",
  collect: "Record genuine takes and forgeries, to measure accuracy on your own people. Nobody is enrolled.",
};
const SIMULATED_GUIDES = {
  enrol: "Type any name, then let its simulated owner sign five times.",
  verify: "Choose who claims this name: its owner, a forger who has watched them, or a stranger.",
  identify: "Choose who signs. The name picks the simulated person, and AirSig is not told it.",
  collect: "Record simulated takes and forgeries, in a data set of their own.",
};
const actors = [...$("actors").querySelectorAll("button")];

function showTask() {
  for (const group of ["task", "input"]) {
    for (const part of document.querySelectorAll(`[data-${group}]`)) {
      part.hidden = !part.dataset[group].split(" ").includes(chosen(group));
    }
  }
  $("guide").textContent = (chosen("input") === "simulated" ? SIMULATED_GUIDES : GUIDES)[chosen("task")];
  $("name-field").hidden = !needsName();
  startOver();
  refreshLists().catch(complain);
}

function showInput() {
  clearPad();
  $("forgery").checked = false;
  view(null);
  showPrevious(null);
  tell("", "No signature yet", "Each take appears here, with what came of it.");
  watch(chosen("input"), hear);
  showTask();
}

async function hear({ events, busy }) {
  for (const { take, step, message } of events) {
    if (take && hasName()) await useTake(take);
    if (step) tell("warn", "No signature", message);
    if (step === "cancelled") startOver();
  }
  // Not `disabled`, which would drop the keyboard's place.
  for (const button of actors) button.ariaDisabled = String(busy);
}

async function act({ target }) {
  if (target.ariaDisabled === "true" || !hasName()) return;
  for (const button of actors) button.ariaDisabled = "true";
  $("forgery").checked = target.value !== "owner";
  await command("act", { name: $("name").value, role: target.value, hurry: $("hurry").checked });
}

async function usePad(strokes) {
  const used = hasName() && (await useTake(call("pad", { strokes }).then(({ take }) => take)));
  if (used) $("outcome").scrollIntoView({ block: "nearest" });
  return used;
}

/** Once the notice is up, it stays until the warm-up ends, so that it does not flicker between loops. */
async function followWarmUp() {
  const { running, notice } = await call("warm-up");
  if (notice || !running) Object.assign($("compiling"), { hidden: !running, textContent: notice });
  if (running) setTimeout(() => followWarmUp().catch(complain), 500);
}

function start(about) {
  followWarmUp().catch(complain);
  startTasks(about);
  startPad(usePad);
  document.onchange = ({ target }) => ({ task: showTask, input: showInput })[target.name]?.();
  for (const button of actors) button.onclick = reporting(act);
  $("arm").onclick = reporting(() => command("arm"));
  $("reopen").onclick = () => watch(chosen("input"), hear);
  document.querySelector("main").hidden = false;
  choose("input", about.camera ? "camera" : "pad");
  $("name").focus();
}

// A new link pasted into this tab differs only in its fragment, which loads nothing by itself.
onhashchange = () => location.reload();
signIn().then(start, (error) => Object.assign($("fatal"), { hidden: false, textContent: sentence(error.message) }));
