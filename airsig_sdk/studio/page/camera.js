// The capture screen, for a stereo camera, a webcam or the simulated camera.

import { call, picture } from "./api.js";
import { drawCross, picking, startColours, stopPicking } from "./colours.js";
import { $, chosen, sentence, write } from "./dom.js";
import { sketch } from "./drawing.js";
import { form } from "./form.js";
import { drawMirror } from "./mirror.js";
import { reporting, tell } from "./panel.js";

const signers = [...$("signers").querySelectorAll("button")];

let about;
let current = null; // the input that this page watches, once its feed is `open`
let previous = null;

export const watching = () => Boolean(current?.open);

export function showPrevious(figure) {
  previous = figure;
  sketch($("previous"), figure?.tip ?? [], { least: 1, lifted: figure?.lifted });
}

/** Shows the chosen input's camera. With `webcam`, the first webcam serves if no camera is saved. */
export async function watch({ webcam = false } = {}) {
  if (current?.input !== chosen("input")) leave();
  stopPicking();
  const mine = (current = { input: chosen("input") });
  $("camera-off").hidden = $("offer").hidden = $("capture").hidden = true;
  if (mine.input === "pad") return;
  for (const id of ["view", "mask", "mirror"]) $(id).width = 0;
  try {
    await call("feed/open", { webcam });
    Object.assign(mine, { open: true, webcam });
  } catch (error) {
    if (current !== mine) return;
    if (error.name === "NoCameraError") $("offer").hidden = false;
    else showProblem(error.message);
  }
}

function leave() {
  if (watching()) call("feed/leave", { input: current.input }, { keepalive: true }).catch(() => {});
}

function showProblem(message) {
  current.open = false;
  $("capture").hidden = true;
  $("camera-off").hidden = false;
  write("camera-problem", sentence(message));
}

export function showCamera(status) {
  if (status.ended) return showProblem(status.ended);
  const { modality, state, fps, seen, trail, steering, take, busy } = (current.status = status);
  $("capture").hidden = false;
  $("capture").className = `stack ${modality}`;
  $("watching").hidden = steering;
  write("gate", state);
  $("gate").dataset.state = state;
  write("prompt", picking() ? `Click the ${picking()} ball in the left view.` : prompt(status));
  write("fps", `${Math.round(fps)} fps`);
  write("tip-seen", modality === "flat" ? "hand" : "tip");
  $("tip-seen").classList.toggle("lost", !seen[0]);
  $("tail-seen").classList.toggle("lost", !seen[1]);
  // Not `disabled`, which would drop the keyboard's place.
  for (const button of [...signers, $("arm")]) button.ariaDisabled = String(Boolean(take || busy));
  if (modality !== "flat") sketch($("trace"), trail, { least: 0.12, head: true });
}

function prompt({ state, modality, seen }) {
  if (state === "opening") return "Starting the camera…";
  if (state === "armed") return "Move into position, pause, and sign.";
  if (state === "recording") return "Holding still ends the take.";
  if (modality !== "flat") return `The signer draws a ${about.start} to start.`;
  return seen[0] ? `Draw a ${about.start} with your index finger to start.` : "Raise one hand, with the index finger out.";
}

export async function fetchPicture() {
  const mine = current;
  if (!watching() || !mine.status || mine.status.state === "opening" || picking() || document.hidden) return;
  const shown = await picture().catch(() => null); // if the feed has just ended, the next status says why
  if (!shown || current !== mine || picking()) return;
  mine.shown?.image.close();
  mine.shown = shown;
  showPicture();
}

function showPicture() {
  const image = current.shown?.image;
  if (!image) return;
  if (current.status.modality === "flat") return drawMirror(image, current.status, about.outline);
  ["view", "mask"].forEach((id, half) => {
    const canvas = Object.assign($(id), { width: image.width, height: image.height / 2 });
    canvas.getContext("2d").drawImage(image, 0, -half * canvas.height);
  });
  drawCross();
}

async function begin({ target }) {
  if (target.ariaDisabled === "true") return;
  if (target.value && !form().name) {
    tell("warn", "Who is signing?", "Type a name first.");
    return $("name").focus();
  }
  target.ariaDisabled = "true";
  await call("feed/begin", { role: target.value || form().role, hurry: $("hurry").checked });
}

export function startCamera(facts) {
  about = facts;
  for (const button of [...signers, $("arm")]) button.onclick = reporting(begin);
  $("reopen").onclick = () => watch({ webcam: current.webcam });
  $("use-webcam").onclick = () => watch({ webcam: true });
  $("take-over").onclick = reporting(() => call("feed/take-over"));
  addEventListener("pagehide", leave);
  startColours({
    redraw: showPicture,
    learn: (spot) => call("feed/learn", { picture: current.shown?.number, ...spot }),
    forget: () => call("feed/forget"),
  });
  new ResizeObserver(() => showPrevious(previous)).observe($("previous"));
}
