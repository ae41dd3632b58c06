// A pad for mouse, finger or stylus. Its strokes have the form of signature_pad's toData().

import { call } from "./api.js";
import { $ } from "./dom.js";
import { blank, dot, line } from "./drawing.js";
import { form } from "./form.js";
import { complain, tell } from "./panel.js";
import { showUnderWay } from "./takes.js";

const canvas = $("pad");
const INK = "#16213a";

let strokes = [];
let pointer = null;
let take = null;
let onChange;

/** The first stroke begins a take, and the server fixes what it is for. */
function begin() {
  const begun = call("pad/begin");
  begun.catch(complain);
  take = { number: Symbol(), purpose: form(), begun, cancel };
}

export const padTake = () => take;

function set(newTake, newStrokes) {
  [take, strokes, pointer] = [newTake, newStrokes, null];
  showUnderWay(take);
  draw();
  onChange();
}

function cancel() {
  set(null, []);
  tell("", "Cleared", "Nothing was kept of that take.", { toast: false });
  canvas.focus({ preventScroll: true });
}

async function submit() {
  const [sent, drawn, { name }] = [take, strokes, form()];
  set(null, []);
  canvas.focus({ preventScroll: true });
  try {
    await call("pad/finish", { take: (await sent.begun).take, name, strokes: drawn.map(({ points }) => ({ points })) });
  } catch (error) {
    if (!take) set(sent, drawn);
    complain(error);
  }
  onChange();
}

function add(event) {
  const { left, top } = strokes.at(-1).origin;
  // Only a stylus measures pressure. What a touch screen reports under that name is the finger's size.
  const pressure = event.pointerType === "pen" ? event.pressure : 0.5;
  strokes.at(-1).points.push({ x: event.clientX - left, y: event.clientY - top, time: event.timeStamp, pressure });
}

function draw() {
  const { pen } = blank(canvas);
  for (const { points } of strokes) {
    const path = points.map(({ x, y }) => [x, y]);
    dot(pen, path[0], INK, 1.25);
    line(pen, path, INK, 2.5);
  }
  $("submit").disabled = $("clear").disabled = !strokes.length;
  $("pad-hint").hidden = strokes.length > 0;
}

/** Beside a stylus, a touch is the resting hand: the stylus wipes earlier touches, and later ones are ignored. */
function admits({ pointerType, button }) {
  if (button !== 0) return false;
  if (pointerType === "pen" && strokes.some(({ by }) => by === "touch")) {
    [strokes, pointer] = [strokes.filter(({ by }) => by !== "touch"), null];
  }
  return pointer === null && !(pointerType === "touch" && strokes.some(({ by }) => by === "pen"));
}

/** `changed()` is called when a take begins or ends. */
export function startPad(changed) {
  onChange = changed;
  canvas.onpointerdown = (event) => {
    if (!admits(event)) return;
    if (!strokes.length) {
      begin();
      set(take, []);
    }
    pointer = event.pointerId;
    canvas.setPointerCapture(pointer);
    canvas.focus({ preventScroll: true });
    // One origin for the whole stroke, or a shift of the page would bend it.
    strokes.push({ by: event.pointerType, origin: canvas.getBoundingClientRect(), points: [] });
    add(event);
    draw();
  };
  canvas.onpointermove = (event) => {
    if (event.pointerId !== pointer) return;
    // A busy page is sent its moves in bundles.
    const moves = event.getCoalescedEvents?.() ?? [];
    const { points } = strokes.at(-1);
    const last = points.length - 1;
    (moves.length ? moves : [event]).forEach(add);
    line(canvas.getContext("2d"), points.slice(last).map(({ x, y }) => [x, y]), INK, 2.5);
  };
  canvas.onlostpointercapture = (event) => {
    if (event.pointerId === pointer) pointer = null;
  };
  // Otherwise a quick stroke starts an unseen fling, and the next tap only stops that.
  canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  $("submit").onclick = submit;
  $("clear").onclick = cancel;
  new ResizeObserver(draw).observe(canvas);
}
