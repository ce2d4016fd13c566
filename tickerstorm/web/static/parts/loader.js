// Keeps the answer to a question current, and knows whether it is awaited, here or refused.

import { outage } from "../market/state.js";

const RELOAD_MS = 2500;

/**
 * `refresh(question, version)` on the result loads at once for a new question, and now and then for a new version.
 * `reload` asks again at once. `value` is undefined until the present question has an answer. `error` is why the last try failed, or null.
 */
export function loader(load, onChange, reloadMs = RELOAD_MS) {
  let [asked, version, busy, doneAt, calls] = [undefined, null, false, 0, 0];
  const state = { value: undefined, error: null, refresh, reload: () => run(JSON.parse(asked)) };

  async function run(question) {
    const call = ++calls;
    busy = true;
    const [outcome] = await Promise.allSettled([(async () => load(question))()]);
    if (call !== calls) return;
    [busy, doneAt] = [false, performance.now()];
    state.error = outcome.reason ?? null;
    if (!state.error) state.value = outcome.value;
    onChange();
  }

  function refresh(question, newest = null) {
    const key = JSON.stringify(question);
    const mayRetry = state.error && state.error.status !== 404;
    const waited = performance.now() - doneAt > (state.error ? RELOAD_MS : reloadMs);
    if (key !== asked) Object.assign(state, { value: undefined, error: null });
    else if (busy || outage() || !waited || (newest === version && !mayRetry)) return;
    [asked, version] = [key, newest];
    run(question);
  }

  return state;
}
