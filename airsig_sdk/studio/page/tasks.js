// What is done with a take: enrol, verify, identify or collect.

import { call } from "./api.js";
import { showPrevious } from "./camera.js";
import { $, choose, chosen, element, person, sentence } from "./dom.js";
import { refreshLists } from "./lists.js";
import { complain, tell, tellDecision } from "./outcome.js";
import { view } from "./viewer.js";

const TASKS = { enrol, verify, identify, collect };

let about;
const NOT_BEGUN = { enrolment: "", takes: 0 };
let kept = { ...NOT_BEGUN };
let queue = Promise.resolve();

export function startTasks(facts) {
  about = facts;
  $("name").oninput = $("start-over").onclick = startOver;
}

export function startOver() {
  kept = { ...NOT_BEGUN };
  $("replace").checked = false;
  $("replace-field").hidden = true;
  showProgress();
}

export const needsName = () => chosen("task") !== "identify" || chosen("input") === "simulated";

export function hasName() {
  if (!needsName() || $("name").value.trim()) return true;
  tell("warn", "Who is signing?", "Type a name first.");
  $("name").focus();
  return false;
}

/** `made` is a take's number, or a promise of one. Resolves to whether the take was used. */
export function useTake(made) {
  queue = queue.then(async () => {
    try {
      const { figure } = await TASKS[chosen("task")](await made, $("name").value);
      view(figure);
      showPrevious(figure);
      await refreshLists();
      return true;
    } catch (error) {
      if (error.name === "AlreadyEnrolledError") offerToReplace();
      else complain(error);
      return false;
    }
  });
  return queue;
}

function offerToReplace() {
  kept = { ...NOT_BEGUN };
  showProgress();
  $("replace-field").hidden = false;
  tell("warn", "Already enrolled", "Choose Verify, type another name, or tick “Replace the signature”.");
}

function showProgress() {
  const steps = Array.from({ length: about.takes }, (_, i) => element("i", { className: i < kept.takes ? "done" : "" }));
  $("steps").replaceChildren(...steps);
  $("progress").textContent = `${kept.takes} of ${about.takes} takes`;
  $("start-over").hidden = !kept.takes;
  const labels = { enrol: `Add take ${kept.takes + 1}`, verify: "Verify", identify: "Identify", collect: "Save take" };
  $("submit").textContent = labels[chosen("task")];
}

async function enrol(take, name) {
  const before = kept;
  const answer = await call("enrol", { name, take, enrolment: kept.enrolment, replace: $("replace").checked });
  if (kept === before) kept = answer; // else it was started over meanwhile
  showProgress();
  if (answer.refusal) {
    tell("warn", "Sign once more", sentence(answer.refusal));
  } else if (answer.quality === undefined) {
    tell("", `Take ${answer.takes} of ${about.takes} accepted`, "Now the same signature again, at the same pace.");
  } else {
    choose("task", "verify");
    const steadiness = `The takes score ${Math.floor(answer.quality)} against one another, where ${about.threshold} is a match.`;
    tell("good", ["Enrolled ", person(name)], `${steadiness} Now sign once more to verify.`);
  }
  return answer;
}

async function verify(take, name) {
  const answer = await call("verify", { take, name });
  tellDecision(answer, about.threshold);
  return answer;
}

async function identify(take) {
  const answer = await call("identify", { take });
  tellDecision(answer, about.threshold);
  return answer;
}

async function collect(take, name) {
  const forgery = $("forgery").checked;
  const answer = await call("collect", { take, name, forgery });
  if (answer.refusal) tell("warn", "Not saved", sentence(answer.refusal));
  else tell("good", [forgery ? "Saved a forgery of " : "Saved a genuine take by ", person(name)], answer.file);
  return answer;
}
