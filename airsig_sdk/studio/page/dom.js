// Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A name, kept from turning the direction of the text around it. */
export const person = (name) => element("bdi", {}, name);

/** Leaves content that has not changed alone, or a screen reader would say it again. */
export function write(id, ...parts) {
  const made = element("span", {}, ...parts.flat(Infinity));
  if ($(id).textContent !== made.textContent) $(id).replaceChildren(...made.childNodes);
}

/** A message of the server as a sentence, with anything between backticks as code. */
export function sentence(text) {
  const whole = text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)) + (/[.?]$/.test(text) ? "" : ".");
  return whole.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

export const chosen = (group) => document.querySelector(`[name=${group}]:checked`).value;

export function choose(group, value) {
  const radio = document.querySelector(`[name=${group}][value=${value}]`);
  radio.checked = true;
  radio.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Resolves to whether the operator agreed to do what cannot be undone. */
export async function confirmed(question, consequence, verb) {
  const dialog = $("confirm");
  write("question", question);
  write("consequence", consequence);
  write("agree", verb);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => (dialog.onclose = closed));
  return dialog.returnValue === "yes";
}
