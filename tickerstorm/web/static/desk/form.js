// A form that changes something in the store.

import { h } from "../lib/dom.js";
import { problemLine } from "../lib/widgets.js";
import { market } from "../market/state.js";

export const field = (label, control) => h("label.field", h("span", label), control);

/**
 * `onSubmit` may throw, and the form then shows why and keeps what was typed. `attempt` on the result runs any other
 * action in the same way. In a read-only service the form is switched off.
 */
export function writingForm(label, onSubmit, ...content) {
  const [problem, fields] = [problemLine(), h("fieldset", { disabled: market.setup.read_only }, content)];
  const form = h("form.writing", { "aria-label": label, onsubmit: (event) => (event.preventDefault(), form.attempt(onSubmit)) }, fields, problem);
  form.attempt = async (action) => {
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    problem.say(null);
    try {
      await action();
    } catch (error) {
      problem.say(error.message);
    }
    form.ariaBusy = null;
  };
  return form;
}
