// A webcam's mirrored picture, under the fingertip's trail and the start command.

import { $ } from "./dom.js";
import { TIP, bounds, dot, line } from "./drawing.js";

const COMMAND_SHARE = 0.4; // of the picture's height
const COMMAND_MS = 2000;
const SHADOW = "#00000080";

/** `trail` is in shares of the picture. `outline` is the start command, about 1 across, with y up. */
export function drawMirror(image, { state, trail, seen }, outline) {
  const { width, height } = Object.assign($("mirror"), { width: image.width, height: image.height });
  const pen = $("mirror").getContext("2d");
  pen.drawImage(image, 0, 0);
  pen.lineCap = pen.lineJoin = "round";
  if (state === "waiting") drawCommand(pen, outline, width, height);
  const placed = trail.map(([x, y]) => [x * width, y * height]);
  line(pen, placed, SHADOW, 6);
  line(pen, placed, state === "recording" ? TIP : "#ffffffb0", 3);
  if (seen[0] && placed.length) dot(pen, placed.at(-1), TIP, 7);
}

function drawCommand(pen, outline, width, height) {
  const [{ middle }, scale] = [bounds(outline), COMMAND_SHARE * height];
  const placed = outline.map(([x, y]) => [width / 2 + scale * (x - middle[0]), height / 2 - scale * (y - middle[1])]);
  pen.setLineDash([2, 12]);
  line(pen, placed, SHADOW, 8);
  line(pen, placed, "white", 5);
  pen.setLineDash([]);
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  dot(pen, placed[Math.floor(((Date.now() % COMMAND_MS) / COMMAND_MS) * placed.length)], "#5ab4ff", 8);
}
