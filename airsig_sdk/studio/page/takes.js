// The take under way, the takes that wait for the operator, and each outcome as it arrives.

import { call } from "./api.js";
import { $, choose, write } from "./dom.js";
import { describe, form, settleName } from "./form.js";
import { explain } from "./outcome.js";
import { reporting, showScores, showSignature, tell } from "./panel.js";

const HELD_ACTIONS = { unnamed: "Use it", enrolled: "Replace the signature", failed: "Try again" };

let underWay = null;
let held = null;

export const takeUnderWay = () => underWay;

/** `take` has a `number`, a `purpose` and a way to `cancel` it, or is null. */
export function showUnderWay(take) {
  const [before, begun] = [underWay, take && take.number !== underWay?.number];
  underWay = take;
  if (begun) {
    settleName();
    tell("signing", "Signing…", ["This is ", describe(take.purpose), "."], { toast: false });
    showSignature(null);
  } else if (!take && before && $("outcome").className === "signing") {
    tell("", "Waiting for the result", "", { toast: false });
  }
  $("cancel").disabled = !take;
  const now = form();
  const changed = take?.purpose.name && (take.purpose.name !== now.name || take.purpose.task !== now.task);
  const relabelled = take?.purpose.task === "collect" && now.input !== "simulated" && take.purpose.role !== now.role;
  $("bound").hidden = !(changed || relabelled);
  if (take) write("bound", "This stays ", describe(take.purpose), ". Your change applies to the next take.");
}

export function showOutcome(outcome, about) {
  const { take, figure, odd, candidates, score, quality, against } = outcome;
  const now = form();
  settleName();
  if (quality !== undefined && now.task === "enrol" && now.name === take.purpose.name) choose("task", "verify");
  const [tone, headline, detail] = explain(outcome, about);
  // A verdict that arrives while the next person signs must not pass for theirs.
  if (underWay && underWay.number !== take.number) tell("", ["The take before: ", headline], detail, { toast: false });
  else tell(tone, headline, detail, { name: outcome.held ? "" : take.purpose.name });
  showScores(candidates ?? (typeof score === "number" ? [{ name: "Score", score }] : []), about.threshold);
  showSignature(figure, against ?? (quality === undefined ? "" : take.purpose.name), odd && `Take ${odd}`);
}

export function showHeld([first, ...rest]) {
  held = first;
  $("held").hidden = !held;
  if (!held) return;
  const { purpose } = held.take;
  write("held-take", "Waiting: ", describe({ ...purpose, name: purpose.name || form().name }), rest.length ? `, and ${rest.length} more.` : ".");
  write("use-held", HELD_ACTIONS[held.why]);
}

export const awaitsName = () => held?.why === "unnamed";

export function startTakes() {
  const act = (path, then = () => {}) =>
    reporting(async ({ detail: clicks }) => {
      if (!held || clicks > 1) return; // a second click would reach the next take
      if (path === "use" && awaitsName() && !form().name) return $("name").focus();
      const { take, why } = held;
      showHeld([]);
      await call(`held/${path}`, { take: take.number, replace: why === "enrolled" });
      then();
    });
  $("use-held").onclick = act("use");
  $("discard-held").onclick = act("discard", () => {
    tell("", "Discarded the take", "Nothing was stored.");
    showSignature(null);
  });
  $("cancel").onclick = reporting(async () => underWay?.cancel());
}
