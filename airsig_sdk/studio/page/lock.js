// A lock's time, counting down wherever it is shown.

import { element } from "./dom.js";

function words(wait) {
  if (wait <= 0) return "no longer locked";
  return `locked for ${wait < 120 ? `${wait} s` : `${Math.ceil(wait / 60)} min`}`;
}

/** `wait` is in seconds, or null for a lock that only an operator can end. */
export function lock(wait) {
  // A timer, so that a screen reader does not read out every second.
  const made = element("span", { role: "timer", ariaLive: "off" }, wait === null ? "locked until you unlock it" : words(wait));
  if (wait !== null) made.dataset.until = Date.now() + 1000 * wait;
  return made;
}

export function countDown(onUnlocked) {
  setInterval(() => {
    for (const timer of document.querySelectorAll("[data-until]")) {
      const wait = Math.ceil((timer.dataset.until - Date.now()) / 1000);
      timer.textContent = words(wait);
      if (wait > 0) continue;
      delete timer.dataset.until;
      onUnlocked();
    }
  }, 500);
}
