// The form, which says what the next take is for. A take under way keeps what it began with.

import { $, chosen, person } from "./dom.js";

export function form() {
  const [input, task] = [chosen("input"), chosen("task")];
  return {
    input,
    task,
    name: needsName() ? $("name").value.toWellFormed().trim().normalize() : "",
    role: task === "collect" && $("forgery").checked ? "forger" : "owner",
    replace: task === "enrol" && $("replace").checked,
  };
}

export const needsName = () => chosen("task") !== "identify" || chosen("input") === "simulated";

let tickedBeforeName = false;

/** A tick is for one writer: the one named at the time, or else the first to be named after it. */
export function untick() {
  if (!tickedBeforeName) $("forgery").checked = $("replace").checked = false;
}

export const settleName = () => (tickedBeforeName &&= !form().name);

$("forgery").onchange = () => (tickedBeforeName = !form().name);
$("name").onchange = settleName;

export function rememberForm() {
  sessionStorage.form = JSON.stringify({ input: chosen("input"), task: chosen("task"), name: $("name").value });
}

export const rememberedForm = () => JSON.parse(sessionStorage.form ?? "{}");

/** What a take is for, as text and nodes. */
export function describe({ task, name, role }) {
  const who = name ? person(name) : "someone not yet named";
  if (task === "collect") return [role === "forger" ? "a forgery of " : "a genuine take by ", who];
  const by = role === "owner" ? "" : `, signed by a ${role}`;
  return { enrol: ["a take to enrol ", who, by], verify: ["an attempt to verify as ", who, by], identify: ["an attempt to identify", by] }[task];
}
