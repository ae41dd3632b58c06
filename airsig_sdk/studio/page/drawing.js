// Lines on a canvas.

export const TIP = "#ff9628";
export const TAIL = "#3cd782";

/** A cleared context, sharp at the canvas's present size, that takes CSS pixels. */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
}

export function line(pen, points, colour, width, lifted = []) {
  pen.beginPath();
  points.forEach(([x, y], i) => (lifted[i] ? pen.moveTo(x, y) : pen.lineTo(x, y)));
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

export function dot(pen, [x, y], colour, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

/** The middle and the extent of some points, along each axis. */
export function bounds(points) {
  const ends = points[0].map((_, axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  return { middle: ends.map(([low, high]) => (low + high) / 2), size: ends.map(([low, high]) => high - low) };
}

/** A track as its signer sees it, filling the canvas unless it is smaller than `least`. */
export function sketch(canvas, points, { least, lifted, head = false }) {
  const { pen, width, height } = blank(canvas);
  if (!points.length) return;
  const { middle, size } = bounds(points);
  const scale = Math.min((0.85 * width) / Math.max(size[0], least), (0.68 * height) / Math.max(size[1], least));
  const placed = points.map(([x, y]) => [width / 2 + scale * (x - middle[0]), 0.55 * height - scale * (y - middle[1])]);
  line(pen, placed, head ? TIP : "#dfe6f3", Math.min(2, width / 150), lifted);
  if (head) dot(pen, placed.at(-1), TIP, 5);
}
