// The data set: its writers, the latest takes, and its report.

import { call } from "./api.js";
import { $, element, person, write } from "./dom.js";
import { describe, form } from "./form.js";
import { reporting, showSignature, tell } from "./panel.js";
import { fill, nothing, rowButton, tag } from "./rows.js";

let asked = 0;

export async function refreshDataset() {
  const [turn, { input }] = [++asked, form()];
  const { command, writers, takes } = await call("collection");
  if (turn !== asked) return;
  write("evaluate", command);
  $("measure").disabled = !writers.length;
  if ($("saved").shows !== JSON.stringify([input, takes])) $("report").hidden = true; // it is of other takes
  const rows = writers.map(({ name, genuine, forgeries }) => element("li", {}, person(name), tag(`${genuine} genuine`), tag(`${forgeries} forged`)));
  fill($("writers"), writers, rows.length ? rows : [nothing("No takes yet.")]);
  $("saved-title").hidden = !takes.length;
  fill($("saved"), [input, takes], takes.map((take) => takeRow(take, input)));
}

function takeRow({ file, name, forgery, removed }, input) {
  const what = () => describe({ task: "collect", name, role: forgery ? "forger" : "owner" });
  async function change() {
    await call(`collection/${removed ? "restore" : "remove"}`, { input, file });
    showSignature(null);
    if (removed) tell("good", ["Put back ", what()], file);
    else tell("", ["Removed ", what()], `${file} is deleted. You can put it back until the studio stops.`);
  }
  const label = element("div", {}, element("span", {}, ...what()), element("small", { className: "quiet" }, file));
  return element("li", { className: removed ? "removed" : "" }, label, rowButton(removed ? "Put back" : "Remove", file, change));
}

$("measure").onclick = reporting(async () => {
  if ($("measure").ariaDisabled === "true") return;
  Object.assign($("measure"), { ariaDisabled: "true", textContent: "Measuring…" });
  try {
    const { address } = await call("collection/report");
    Object.assign($("report"), { href: address, hidden: false }).focus();
  } finally {
    Object.assign($("measure"), { ariaDisabled: "false", textContent: "Measure accuracy" });
  }
});
