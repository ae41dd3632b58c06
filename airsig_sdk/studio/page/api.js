// Calls to the server, with the token that came in the link.

import { form } from "./form.js";

// New at each load, since a duplicated tab inherits the storage of its original.
const page = crypto.randomUUID();

async function post(path, body, { secret = sessionStorage.token, keepalive = false } = {}) {
  const response = await fetch(`api/${path}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" },
    body: JSON.stringify({ page, ...form(), ...body }),
    keepalive,
  }).catch(() => {
    throw new Error("the studio has stopped: run `airsig studio` again, and open its new link");
  });
  if (response.ok) return response;
  const { error, message } = await response.json().catch(() => ({ message: response.statusText }));
  throw Object.assign(new Error(message), { name: error });
}

/** Every call carries what the form shows at that moment, unless `body` says otherwise. */
export const call = async (path, body = {}, options = {}) => (await post(path, body, options)).json();

export async function picture() {
  const response = await post("feed/picture");
  const image = await createImageBitmap(await response.blob());
  return { image, number: Number(response.headers.get("Picture-Number")) };
}

/** Moves the token out of the address bar, into this tab's storage. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  if (given.has("token")) sessionStorage.token = given.get("token");
  if (given.has("ticket")) sessionStorage.token = (await (await post("token", {}, { secret: given.get("ticket") })).json()).token;
  return call("about");
}
