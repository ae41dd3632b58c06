// Learning a ball's colour. The left view stands still until a spot is picked, by pointer or by keys.

import { $, chosen } from "./dom.js";
import { line } from "./drawing.js";
import { reporting, tell } from "./panel.js";

const canvas = $("view");
const buttons = [...$("colours").querySelectorAll("[value]")];
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let ball = null;
let cross = [0.5, 0.5]; // as shares of the picture

export const picking = () => ball;

export const stopPicking = () => pick(null);

function pick(wanted) {
  if (!wanted && document.activeElement === canvas) buttons.find(({ value }) => value === ball)?.focus();
  ball = wanted;
  for (const button of buttons) button.ariaPressed = String(button.value === ball);
  if (!ball) return canvas.removeAttribute("tabindex");
  canvas.tabIndex = 0;
  canvas.focus();
}

export function drawCross() {
  if (!ball) return;
  const pen = canvas.getContext("2d");
  const [x, y] = [cross[0] * canvas.width, cross[1] * canvas.height];
  for (const [colour, width] of [["black", 3], ["white", 1]]) {
    for (const [dx, dy] of Object.values(MOVES)) line(pen, [4, 14].map((far) => [x + far * dx, y + far * dy]), colour, width);
  }
}

/** The picture is centred in the canvas, with bars where their shapes differ. */
function spotOf({ offsetX, offsetY }) {
  const scale = Math.min(canvas.clientWidth / canvas.width, canvas.clientHeight / canvas.height);
  return [
    0.5 + (offsetX - canvas.clientWidth / 2) / (scale * canvas.width),
    0.5 + (offsetY - canvas.clientHeight / 2) / (scale * canvas.height),
  ];
}

export function startColours({ redraw, learn, forget }) {
  const kept = () => (chosen("input") === "camera" ? "It is saved in the camera’s set-up." : "Your real camera’s set-up is unchanged.");
  const learnAt = reporting(async ([x, y]) => {
    const learned = ball;
    await learn({ ball, x, y });
    stopPicking();
    tell("good", `Learned the ${learned}’s colour`, `${kept()} The mask should show that ball and little else.`);
  });

  for (const button of buttons) {
    button.onclick = () => {
      pick(ball === button.value ? null : button.value);
      redraw();
    };
  }
  canvas.onclick = (event) => {
    if (ball) learnAt(spotOf(event));
    else tell("", "Which ball is that?", "Beside “Learn colour”, choose Tip or Tail. Then click the ball.");
  };
  canvas.onkeydown = (event) => {
    const step = event.shiftKey ? 0.05 : 0.01;
    if (event.key in MOVES) cross = cross.map((at, axis) => Math.max(0, Math.min(0.99, at + step * MOVES[event.key][axis])));
    else if (event.key === "Enter") learnAt(cross);
    else if (event.key === "Escape") stopPicking();
    else return;
    event.preventDefault();
    redraw();
  };
  $("forget").onclick = reporting(async () => {
    await forget();
    tell("", "Back to an orange tip and a green tail", kept());
  });
}
