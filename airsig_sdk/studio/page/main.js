// Starts the page, and keeps it in step with the server.

import { call, signIn } from "./api.js";
import { fetchPicture, showCamera, showPrevious, startCamera, watch, watching } from "./camera.js";
import { refreshDataset } from "./dataset.js";
import { $, choose, chosen, person, sentence, write } from "./dom.js";
import { form, needsName, rememberForm, rememberedForm, untick } from "./form.js";
import { countDown } from "./lock.js";
import { padTake, startPad } from "./pad.js";
import { clearPanel, clearUnlessAbout, complain } from "./panel.js";
import { awaitsName, showHeld, showOutcome, showUnderWay, startTakes, takeUnderWay } from "./takes.js";
import { refreshUsers, takesOf } from "./users.js";

const CAMERA_POLL_MS = 70;
const IDLE_POLL_MS = 1000;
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

let about;
let known = { seen: -1 }; // the last status
let wake = () => {};

async function poll() {
  for (;;) {
    const rested = new Promise((done) => setTimeout((wake = done), watching() ? CAMERA_POLL_MS : IDLE_POLL_MS));
    await look().catch((error) => {
      if (!$("fatal").textContent) complain(error);
      showFatal(error);
    });
    await rested;
  }
}

async function look() {
  const [input, watched] = [chosen("input"), watching()];
  const status = await call("status", { seen: known.seen });
  Object.assign($("fatal"), { hidden: true, textContent: "" });
  if (input !== chosen("input")) return;
  const { camera, outcomes, notice } = status;
  if (watched && watching()) showCamera(camera);
  const cancel = () => call("feed/cancel", { input, take: camera.take.number });
  showUnderWay(input === "pad" ? padTake() : camera?.take ? { ...camera.take, cancel } : null);
  for (const outcome of outcomes) {
    showOutcome(outcome, about);
    if (outcome.figure) showPrevious(outcome.figure);
  }
  showHeld(status.held);
  // Once the notice is up, it stays until the warm-up ends, so that it does not flicker between loops.
  if (notice || !status.warming_up) Object.assign($("compiling"), { hidden: !notice, textContent: notice });
  if (status.seen !== known.seen || status.changes !== known.changes) refreshLists();
  known = status;
  await fetchPicture();
}

function refreshLists() {
  (chosen("task") === "collect" ? refreshDataset() : refreshUsers(about.takes)).then(labelSubmit, complain);
}

/** The button says what it will do, which for a take under way is what that began with. */
function labelSubmit() {
  const { task, name: bound, role } = padTake()?.purpose ?? form();
  const name = bound || form().name;
  const [verb, link] = {
    enrol: [`Add take ${takesOf(name) + 1}`, " for "],
    verify: ["Verify", " as "],
    identify: ["Identify"],
    collect: role === "forger" ? ["Save forgery", " of "] : ["Save take", " by "],
  }[task];
  write("submit", verb, link && name ? [link, person(name)] : []);
}

function formChanged() {
  rememberForm();
  showUnderWay(takeUnderWay());
  labelSubmit();
  wake();
}

function showTask() {
  for (const part of document.querySelectorAll("[data-task], [data-input]")) {
    part.hidden = ["task", "input"].some((group) => part.dataset[group]?.split(" ").includes(chosen(group)) === false);
  }
  write("guide", (chosen("input") === "simulated" ? SIMULATED_GUIDES : GUIDES)[chosen("task")]);
  $("name-field").hidden = !needsName();
  untick();
  refreshLists();
}

function showInput() {
  showUnderWay(null);
  showPrevious(null);
  clearPanel();
  watch().then(() => wake());
  showTask();
}

function onKey({ key, target, isComposing, defaultPrevented }) {
  if (isComposing || defaultPrevented || $("confirm").open) return;
  if (key === "Escape" && target !== $("search")) $("cancel").click();
  if (key !== "Enter" || ![$("name"), $("pad")].includes(target)) return;
  if (chosen("input") === "pad" && padTake()) $("submit").click();
  else if (awaitsName()) $("use-held").click();
}

function start(facts) {
  about = facts;
  startTakes();
  startPad(formChanged);
  startCamera(about);
  countDown(refreshLists);
  const { name = "", task = "enrol", input = about.camera ? "camera" : "pad" } = rememberedForm();
  $("name").value = name;
  choose("task", task);
  document.onchange = ({ target }) => {
    ({ task: showTask, input: showInput })[target.name]?.();
    formChanged();
  };
  $("name").oninput = () => {
    untick();
    clearUnlessAbout(form().name);
    formChanged();
    refreshLists();
  };
  document.onkeydown = onKey;
  document.addEventListener("changed", () => wake());
  $("search").oninput = onfocus = refreshLists;
  document.querySelector("main").hidden = false;
  choose("input", input);
  $("name").focus();
  poll();
}

function showFatal(error) {
  $("fatal").hidden = false;
  write("fatal", sentence(error.message));
}

// A new link pasted into this tab differs only in its fragment, which loads nothing by itself.
onhashchange = () => location.reload();
signIn().then(start, showFatal);
