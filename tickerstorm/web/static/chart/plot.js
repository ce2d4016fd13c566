// What every chart has: a time axis in even steps, a line of figures for the step under the cursor, and zooming.

import { DAY, dayName, minute, span, stamp, zone } from "../lib/clock.js";
import { fill, h, redraw } from "../lib/dom.js";
import { chooseBetween } from "../parts/period.js";
import { dragToZoom, stepByKey } from "./gestures.js";
import { stepStarts } from "./steps.js";

const FONT = "11px Inter, system-ui, sans-serif";

/** A colour of the present theme, as uPlot takes it. */
export const colour = (name, alpha = "") => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;

export const AXIS = { stroke: colour("muted"), font: FONT, ticks: { show: false }, grid: { stroke: colour("line"), width: 1 } };

function timeLabels(_, ticks, __, ___, gapS) {
  return ticks.map((tick) => {
    const [date, time] = minute(tick * 1000).split(" ");
    return gapS >= 28 * 86_400 ? date.slice(0, 7) : time === "00:00" ? dayName(date) : time;
  });
}

/** How fine a chart is, and why if it could be finer. */
export const stepNote = ({ step, coarse }) => `Steps of ${span(step).replace("24 h", "a day")}${coarse ? ": finer ones are no longer kept" : ""}`;

export function createPlot() {
  const [readout, notice, overlay] = [h("p.readout"), h("p.notice"), h(".overlay")];
  const canvas = h(".plot", { role: "img", tabindex: 0, onkeydown: (event) => plot && stepByKey(plot, event) });
  let [plot, shown, starts] = [null, null, []];
  const size = () => ({ width: canvas.clientWidth, height: canvas.clientHeight });
  const observer = new ResizeObserver(() => canvas.clientWidth && plot?.setSize(size()));
  observer.observe(canvas);

  function read(index) {
    if (!(index > 0 && index < starts.length - 1)) return fill(readout, h("span.muted", "Point at the chart for figures. Drag across it to zoom in."));
    // A day's bar runs from midnight in UTC, whichever zone is chosen.
    const time = shown.plan.step >= DAY ? new Date(starts[index]).toISOString().slice(0, 10) : stamp(starts[index]);
    fill(readout, h("span", time), shown.read(index));
  }

  function build({ options }, data) {
    plot?.destroy();
    const whole = {
      ...options,
      ...size(),
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), zone() === "UTC" ? "Etc/UTC" : zone()),
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, setScale: false }, bind: { dblclick: () => null, mousedown: () => null } },
      scales: { ...options.scales, x: { range: () => [starts[1] / 1000, starts.at(-1) / 1000] } },
      axes: [{ ...AXIS, values: timeLabels, size: 28, space: 64 }, ...options.axes],
      series: [{}, ...options.series],
      hooks: { setCursor: [(u) => read(u.cursor.idx)] },
    };
    plot = new uPlot(whole, data, canvas);
    plot.over.append(overlay);
    dragToZoom(plot, chooseBetween);
  }

  read(null);
  return {
    element: h(".chart", readout, canvas, notice),
    /** Lies over the plotted area, for marks. `share` gives a time's place across it, from 0 to 1. */
    overlay,
    share: (time) => (time - starts[1]) / (starts.at(-1) - starts[1]),
    repaint: () => plot?.redraw(),
    close: () => (observer.disconnect(), plot?.destroy()),
    /** Words over the chart. With `outdated`, what is under them is of another period, and is dimmed. */
    say(text, outdated = false) {
      redraw(notice, text, () => text);
      canvas.classList.toggle("outdated", outdated);
      canvas.ariaBusy = outdated;
    },
    /** Takes `{plan, columns, options, shape, label, read}`. uPlot's `options` are applied when `shape` changes. */
    show(chart) {
      const rebuild = chart.shape !== shown?.shape;
      [shown, starts] = [chart, stepStarts(chart.plan)];
      const data = [starts.map((start) => (start + chart.plan.step / 2) / 1000), ...chart.columns];
      canvas.setAttribute("aria-label", chart.label);
      if (rebuild) build(chart, data);
      else plot.setData(data);
    },
  };
}
