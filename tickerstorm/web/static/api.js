// Talks to the service. The token goes in a header: a cookie would also reach every other port of the same host.

import { saved } from "./dom.js";

let signingIn = null;

/** Resolves once the user has given a token. */
function signIn(refused) {
  signingIn ??= new Promise((resolve) => {
    const dialog = document.querySelector("#sign-in");
    const form = dialog.querySelector("form");
    dialog.querySelector(".problem").hidden = !refused;
    dialog.onclose = () => {
      saved.set("token", form.elements.token.value.trim());
      form.reset();
      signingIn = null;
      resolve();
    };
    dialog.showModal();
  });
  return signingIn;
}

/** `fetch`, which asks for the token if it is wanted, and throws the service's own words if it refuses. */
export async function request(path, options = {}) {
  for (;;) {
    const token = saved.get("token", "");
    // A header holds bytes, and the service compares them with its token in UTF-8.
    const bearer = token && { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` };
    const response = await fetch(path, { ...options, headers: { ...options.headers, ...bearer } }).catch(() => {
      throw new Error("The service cannot be reached.");
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const refusal = await response.json().catch(() => ({}));
      throw Object.assign(new Error(refusal.detail ?? `The service answered ${response.status}.`), { status: response.status });
    }
    if (token === saved.get("token", "")) await signIn(Boolean(token));
  }
}

export async function get(path, query = {}) {
  return (await request(`/api/${path}?${new URLSearchParams(query)}`)).json();
}

/** Yields the server-sent events of each chunk. `EventSource` cannot send a header, and hides why it failed. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    const field = (line) => [line.slice(0, line.indexOf(":")), line.slice(line.indexOf(":") + 2)];
    yield blocks.map((block) => Object.fromEntries(block.split("\n").map(field)));
  }
}

/** Wraps a loader so that only its latest call reaches `show`, or `fail`. `busy` on the result says if one is out. */
export function latestOnly(load, show, fail) {
  let calls = 0;
  const run = async () => {
    const call = ++calls;
    run.busy = true;
    const [outcome] = await Promise.allSettled([load()]);
    if (call !== calls) return;
    run.busy = false;
    if (outcome.status === "fulfilled") show(outcome.value);
    else fail(outcome.reason);
  };
  return run;
}
