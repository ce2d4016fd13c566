// Where alerts are sent, a test of that, and the time of the morning brief.

import { notificationSwitch } from "../alerts/notifications.js";
import { send } from "../lib/api.js";
import { OWN_ZONE, stamp } from "../lib/clock.js";
import { fill, h, redraw } from "../lib/dom.js";
import { button, panel } from "../lib/widgets.js";
import { choose } from "../market/choices.js";
import { market } from "../market/state.js";
import { field, writingForm } from "./form.js";

const light = (receiver, problem, fine) => h(`p.light.${problem ? "bad" : "good"}`, h("b", receiver), ` ${problem ?? fine}`);

const receiverLine = ({ receiver, problem, delivered_at }) => light(receiver, problem, delivered_at ? `had its last alert at ${stamp(delivered_at)}.` : "has had no alert yet.");

const HOW = () => [
  h("p.muted", "No run sends alerts to a phone. Give the run an address for ntfy, Telegram, Pushover, e-mail or any other service of Apprise:"),
  h("pre", "TICKERSTORM_NOTIFY_URL=ntfys://your-topic tickerstorm run"),
  h("p.muted", "An address is a secret, so this page neither takes nor shows one."),
];

function briefForm() {
  const [time, state] = [h("input", { type: "time", required: "" }), h("p.muted")];
  const save = (at) => choose(() => send("PUT", "brief-time", { at }));
  const stop = button("Stop", () => form.attempt(() => save(null)));
  const label = `Morning brief, in your zone (${OWN_ZONE})`;
  const form = writingForm("Morning brief", () => save(`${time.value} ${OWN_ZONE}`), h(".fields", field(label, time), h("button", "Set"), stop), state);
  function refresh() {
    const at = market.choices.brief_at;
    stop.hidden = !at;
    redraw(state, at, () => (at ? `A live run sends the watchlist's news each day at ${at}.` : "No brief is sent."));
  }
  return { element: form, refresh };
}

export function deliveryPanel() {
  const [receivers, outcome, brief] = [h(".receivers"), h("div", { role: "status" }), briefForm()];
  async function test() {
    fill(outcome, h("p.muted", "Sending…"));
    const outcomes = await send("POST", "test-message").finally(() => fill(outcome));
    fill(outcome, outcomes.map(({ receiver, problem }) => light(receiver, problem, "took the test.")));
  }
  const form = writingForm("Test", test, h(".fields", h("button", "Send a test message")), outcome);
  function refresh() {
    const known = market.status?.receivers ?? [];
    redraw(receivers, known, () => (known.length ? known.map(receiverLine) : HOW()));
    brief.refresh();
  }
  return { element: panel("Delivery", [receivers, form, brief.element], notificationSwitch()), refresh };
}
