// A company's figures, written as the service's own table of them says.

import { h } from "../lib/dom.js";
import { count, direction, signedText } from "../lib/numbers.js";
import { market } from "../market/state.js";

export const figureNamed = (name) => market.setup.figures.find((figure) => figure.name === name);

export const boardFigures = () => [...new Set([...market.setup.board_figures, "evidence"])].map(figureNamed);

export function figureText(figure, value) {
  if (value == null) return "–";
  return (figure.signed ? signedText(value, figure.digits) : count(value, figure.digits)) + figure.suffix;
}

/** One figure of an update or an alert. It is coloured once it is large enough to be notable. */
export function figureOf(figure, record) {
  const value = record[figure.name];
  const notable = figure.notable != null && Math.abs(value) >= figure.notable;
  const tone = value == null ? "flat" : !notable ? "" : figure.signed ? direction(value, figure.digits) : "loud";
  const doubt = value != null && figure.provisional && record.provisional;
  return [h(`span.${tone}`, figureText(figure, value)), doubt && h("span.doubt", { title: "Rests on less than a week of history" }, "?")];
}

/** Negative, neutral and positive posts, as shares of one bar. */
export function mix({ negative, neutral, positive }) {
  const label = `${count(negative)} negative, ${count(neutral)} neutral, ${count(positive)} positive`;
  const parts = Object.entries({ down: negative, flat: neutral, up: positive }).filter(([, n]) => n > 0);
  return h("span.mix", { role: "img", "aria-label": label, title: label }, parts.map(([way, n]) => h(`i.${way}`, { style: { "flex-grow": n } })));
}
