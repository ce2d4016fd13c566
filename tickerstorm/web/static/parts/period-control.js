// States the period on show, and changes it by a press, by typing or a step at a time.

import { MINUTE, fromWallClock, iso, minute, zoneName } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { button, choice, problemLine } from "../lib/widgets.js";
import { now } from "../market/state.js";
import { PRESETS, chooseBetween, choosePeriod, chosenPeriod, faultOf, momentOf, resolve, spanOf, writtenPeriod } from "./period.js";

/** What was typed for one end, as the address holds it: a span as it is, and a time in UTC. */
function written(text, isEnd) {
  if (isEnd ? /^(now)?$/i.test(text) : /^(all)?$/i.test(text)) return isEnd ? "" : "all";
  const moment = momentOf(text, isEnd, fromWallClock);
  return spanOf(text) >= 0 || Number.isNaN(moment) ? text : iso(moment);
}

/** `usual` is the start of the period while the address has none. */
export function periodControl(usual) {
  let [shown, address, typedFault] = [null, null, null];
  const presets = choice("Period", PRESETS, (since) => choosePeriod(since));
  const problem = problemLine();
  const [from, to] = ["From", "To"].map((label) =>
    h("input", { "aria-label": label, size: 16, spellcheck: "false", autocomplete: "off", enterkeyhint: "go" }),
  );
  const apply = h("button.primary", { hidden: "" }, "Show");
  const stopTyping = () => ([apply.hidden, typedFault] = [true, null]);

  function submit(event) {
    event.preventDefault();
    const ends = { since: written(from.value.trim(), false), until: written(to.value.trim(), true) };
    // A span counts back from now, so it is only meant to end where it did if that end was typed too.
    if (spanOf(ends.since) >= 0 && to.value === minute(shown.until)) ends.until = "";
    typedFault = faultOf(ends);
    if (typedFault) return problem.say(typedFault);
    stopTyping();
    choosePeriod(ends.since, ends.until);
  }

  /** Moves each end by a share of the period's length. What would pass the present is taken from the past. */
  function move(startShare, endShare) {
    const length = shown.until - shown.since;
    const [since, until] = [shown.since + startShare * length, shown.until + endShare * length];
    const over = Math.max(0, until - Math.max(now() + MINUTE, shown.until));
    chooseBetween(since - over, until - over);
  }

  const step = (text, label, ...shares) => button(text, () => move(...shares), { "aria-label": label, title: label });
  const later = step("›", "Later", 0.5, 0.5);
  const steps = h(".choice.steps", step("‹", "Earlier", -0.5, -0.5), step("−", "Zoom out", -0.5, 0.5), step("+", "Zoom in", 0.25, -0.25), later);
  const onkeydown = (event) => event.key === "Escape" && stopTyping();
  const form = h("form", { onsubmit: submit, oninput: () => (apply.hidden = false), onkeydown }, from, h("span", "to"), to, h("span.zone", zoneName()), apply);

  return {
    element: h(".period", { role: "group", "aria-label": "Period on show" }, presets, steps, form, problem),
    /** `earliest` is where the whole history starts, if that is known. */
    refresh(earliest) {
      const [ends, asked] = [chosenPeriod(usual), writtenPeriod()];
      if (address !== (address = JSON.stringify(asked))) stopTyping();
      shown = resolve(ends);
      if (ends.since === "all") shown.since = earliest ?? 0;
      const same = (key) => key === ends.since || spanOf(key) === spanOf(ends.since);
      presets.set(ends.until ? null : Object.keys(PRESETS).find(same));
      later.disabled = shown.until >= now();
      steps.hidden = !shown.since;
      problem.say(typedFault ?? (asked.since ? faultOf(asked) : null));
      if (!apply.hidden) return;
      for (const [input, text] of [[from, shown.since ? minute(shown.since) : "all"], [to, minute(shown.until)]]) {
        if (input.value !== text) input.value = text;
      }
    },
  };
}
