// Talks to the service. The token goes in a header: a cookie would also reach every other port of the same host.

import { addressOf } from "./address.js";
import { authorization, signIn, token } from "./sign-in.js";

/** `fetch`, which asks for the token if it is wanted, and throws the service's own words if it refuses. */
export async function request(path, options = {}) {
  for (;;) {
    const sent = token();
    const response = await fetch(path, { ...options, headers: { ...options.headers, ...authorization(sent) } }).catch(() => {
      throw new Error("The service cannot be reached.");
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const refusal = await response.json().catch(() => ({}));
      throw Object.assign(new Error(refusal.detail ?? `The service answered ${response.status}.`), { status: response.status });
    }
    if (sent === token()) await signIn(Boolean(sent));
  }
}

export const get = async (route, query) => (await request(addressOf(`/api/${route}`, query))).json();

/** Sends a file as it is, and anything else as JSON. */
export async function send(method, route, body) {
  const [content, type] = body instanceof Blob ? [body, "application/octet-stream"] : [JSON.stringify(body), "application/json"];
  const response = await request(`/api/${route}`, { method, body: content, headers: { "Content-Type": type } });
  return response.status === 204 ? null : response.json();
}

export const companyRoute = (company, part) => `companies/${encodeURIComponent(company)}${part ? `/${part}` : ""}`;

/** Yields the server-sent events of each chunk. `EventSource` cannot send a header, and hides why it failed. */
export async function* serverEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    const field = (line) => [line.slice(0, line.indexOf(":")), line.slice(line.indexOf(":") + 2)];
    yield blocks.map((block) => Object.fromEntries(block.split("\n").map(field)));
  }
}
