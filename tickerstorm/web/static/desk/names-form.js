// Takes typed names or a broker's file into the watchlist, and offers a way on for each name that is unknown.

import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/numbers.js";
import { button } from "../lib/widgets.js";
import { watch, watchNew } from "../market/watchlist.js";
import { field, writingForm } from "./form.js";

const MAX_NAMED = 12;

function unknownItem({ entry, name: given, message, suggestions }) {
  const done = ({ company, name }) => fill(item, h("p", `Added ${name} (${company}).`));
  const isTicker = /^\$?[A-Z0-9.-]{1,12}$/.test(entry);
  const input = (value, size) => h("input", { value, size, required: "", autocomplete: "off" });
  const [ticker, name] = [input(isTicker ? entry.replace("$", "") : "", 8), input(given || (isTicker ? "" : entry), 16)];
  const create = async () => done(await watchNew(ticker.value, name.value));
  const offer = (one) => button(`Add ${one.name} (${one.company})`, () => form.attempt(async () => (await watch([one.company]), done(one))));
  const form = writingForm(
    `Add ${entry}`,
    create,
    suggestions.length > 0 && h(".tags", suggestions.map(offer)),
    h(".fields", field("Ticker", ticker), field("Name", name), h("button", "Add as a new company")),
  );
  const item = h("li", h("p", message), form);
  return item;
}

function outcomeOf({ added, unknown }) {
  const named = added.slice(0, MAX_NAMED).map(({ company, name }) => `${name} (${company})`).join(", ");
  return [
    added.length > 0 && h("p.up", `Added ${named}${added.length > MAX_NAMED ? ` and ${added.length - MAX_NAMED} more` : ""}.`),
    unknown.length > 0 && [h("p.loud", `${counted(unknown.length, "name")} could not be placed.`), h("ol.unknown", unknown.map(unknownItem))],
  ];
}

/** `onAdded` gets the service's answer. `extra` are further buttons. */
export function namesForm(onAdded = () => {}, ...extra) {
  const outcome = h(".outcome", { role: "status" });
  // Enter sends the names, as in any box of one line. A pasted list keeps its lines.
  const onkeydown = (event) => event.key === "Enter" && !event.shiftKey && (event.preventDefault(), form.requestSubmit());
  const names = h("textarea", { rows: 1, required: "", "aria-label": "Tickers or names", placeholder: "AAPL, Nvidia, Umicore", spellcheck: "false", onkeydown });
  const file = h("input", { type: "file", hidden: "", "aria-label": "A broker's file", onchange: () => file.files[0] && form.attempt(() => add(file.files[0])) });

  async function add(content) {
    try {
      const answer = await watch(content);
      names.value = "";
      fill(outcome, outcomeOf(answer));
      onAdded(answer);
    } finally {
      file.value = "";
    }
  }

  const importing = button("Import a broker's CSV", () => file.click());
  const form = writingForm("Add to the watchlist", () => add([names.value]), h(".fields", names, h("button.primary", "Add"), importing, file, extra));
  return { element: h("div", form, outcome), attempt: form.attempt };
}
