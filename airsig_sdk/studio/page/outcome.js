// What came of a take, in the operator's words. Each function gives a tone, a headline and a detail.

import { person, sentence } from "./dom.js";
import { describe } from "./form.js";
import { lock } from "./lock.js";

const TASKS = { enrol, verify: decision, identify: decision, collect };

export function explain(outcome, about) {
  const { purpose } = outcome.take;
  if (outcome.dropped) return ["warn", "No signature", ["Nothing was kept of ", describe(purpose), ". ", sentence(outcome.dropped)]];
  if (outcome.held === "unnamed") return ["warn", "Who signed this?", "The take is waiting. Type a name, then choose “Use it”."];
  if (outcome.held === "enrolled") return ["warn", "Already enrolled", [person(purpose.name), " has a signature already. The take is waiting: replace the signature, or discard the take."]];
  if (outcome.held) return ["warn", "That did not work", [sentence(outcome.message), " The take is waiting."]];
  return TASKS[purpose.task](outcome, purpose, about);
}

function enrol(outcome, { name }, { takes: needed, threshold }) {
  const { takes, flaw, message, quality, odd } = outcome;
  if (quality !== undefined) {
    const steadiness = `The takes score ${Math.floor(quality)} against one another, where ${threshold} is a match.`;
    return ["good", ["Enrolled ", person(name)], `Enrolled with ${outcome.with}. ${steadiness} Now sign once more to verify.`];
  }
  const expired = outcome.expired ? "The earlier takes had expired. " : "";
  if (!flaw) return ["", `Take ${takes} of ${needed} accepted`, [expired, "Now ", person(name), " signs again, in the same way and at the same pace."]];
  const why = {
    disagrees: `The takes do not all agree yet. Take ${odd}, shown below, is least like the others. Write the same signature once more.`,
    other_layout: `This take was written with ${outcome.with}, unlike the others. Write every take the same way.`,
  }[flaw];
  return ["warn", flaw === "too_simple" ? "Too simple for a signature" : "Sign once more", [expired, why ?? sentence(message)]];
}

function collect({ flaw, message, copy_of, file }, purpose) {
  if (flaw) return ["warn", "Not saved", sentence(message)];
  if (copy_of) return ["warn", "Not saved", `It is a copy of ${copy_of}, which is in the data set already.`];
  return ["good", ["Saved ", describe(purpose)], file];
}

function decision(outcome, { task, name, role }, { threshold }) {
  const { user, against, wait, message, learnt, take } = outcome;
  const detail = [
    reason(outcome, name, threshold),
    learnt ? [" It joins ", person(user), "’s enrolled takes, which follow their hand over time."] : "",
    wait === 0 ? "" : [" ", task === "verify" ? person(name) : against ? person(against) : "The nearest user", " is ", lock(wait), "."],
    ` A signer would read “${message}”`,
  ];
  if (user === null) return ["bad", task === "identify" ? "Nobody identified" : "Rejected", detail];
  // Only the simulation knows who really signed.
  if (take.input === "simulated" && (role !== "owner" || user !== name)) {
    const signer = role === "owner" ? person(name) : `a ${role}`;
    return ["bad", ["Error: ", signer, " was accepted as ", person(user)], detail];
  }
  return ["good", [task === "identify" ? "Identified: " : "Accepted: ", person(user)], detail];
}

function reason(outcome, name, threshold) {
  const { reason: code, candidates } = outcome;
  if (code === "poor_sample") return ["It was compared with nothing. ", sentence(outcome.why)];
  if (code === "wrong_kind") {
    return [person(name), ` enrolled with ${outcome.enrolled_with.join(" and with ")}, and this was written with ${outcome.with}.`];
  }
  if (code === "no_match" && candidates) {
    const [first, second] = candidates.filter(({ score }) => score >= threshold);
    if (second) return ["It is a tie: ", person(first.name), " and ", person(second.name), " both match, too closely to tell apart. Verify can test either name."];
    if (first) return [person(first.name), " passes, but a search asks for more when users are many or searches have just missed. Verify can test the name."];
    return candidates.length ? "No user is close enough." : `Nobody who signs with ${outcome.with} is enrolled and unlocked.`;
  }
  return {
    accepted: "The signature matches.",
    no_match: "The signature is not close enough.",
    replay: "It is a copy of an earlier signature.",
    locked: "There were too many failures in a row.",
    unknown_user: "Nobody of that name is enrolled.",
  }[code];
}
