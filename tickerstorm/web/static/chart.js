// A company's score above its volume, with alerts and events marked.

import { fill, h } from "./dom.js";
import { counted, minute, signed, signedText } from "./format.js";
import { running } from "./trend.js";

const FONT = "11px Inter, system-ui, sans-serif";
const VOLUME_SHARE = 0.22;
const MOST_RULED = 25;

/** Gathers bars into steps of `stepS`, with the score as it stood at the end of each. Times are the steps' middles. */
export function series(bars, since, until, stepS, halfLifeS) {
  const [first, last] = [since, until].map((time) => Math.floor(time / 1000 / stepS));
  const steps = Array.from({ length: last - first + 1 }, (_, i) => ({
    time: (first + i + 0.5) * stepS, score: null, weight: 0, sum: 0, negative: 0, neutral: 0, positive: 0,
  }));
  const starts = bars.map((bar) => Date.parse(bar.start) / 1000);
  const scores = running(bars.map((bar, i) => [starts[i], bar.score, bar.weight]), halfLifeS);
  bars.forEach((bar, i) => {
    const place = Math.floor(starts[i] / stepS) - first;
    if (place < 0) steps[0].score = scores[i];
    const step = steps[place];
    if (!step) return;
    step.score = scores[i];
    step.weight += bar.weight;
    step.sum += bar.weight * bar.score;
    for (const label of ["negative", "neutral", "positive"]) step[label] += bar[label];
  });
  // A score stands until the next post: a slope towards that post would show it moving before the news.
  steps.forEach((step, i) => (step.score ??= steps[i - 1]?.score ?? null));
  return steps;
}

const volume = (step) => step.negative + step.neutral + step.positive;

function tickLabels(_, ticks, __, ___, gapS) {
  return ticks.map((tick) => {
    const [date, time] = minute(tick * 1000).split(" ");
    const day = new Date(tick * 1000).toLocaleDateString("en-GB", { timeZone: "UTC", day: "numeric", month: "short" });
    return gapS >= 28 * 86_400 ? date.slice(0, 7) : time === "00:00" ? day : time;
  });
}

/** `onZoom` gets the period that is dragged over, in milliseconds. */
export function createChart(onZoom) {
  const [canvas, readout] = [h(".plot", { role: "img" }), h("p.readout")];
  const colour = (name, alpha = "") => () => getComputedStyle(canvas).getPropertyValue(`--${name}`).trim() + alpha;
  let [steps, marks, stepS, plot] = [[], [], 60, null];

  function read(index) {
    const step = steps[index];
    if (!step) return fill(readout, h("span.muted", "Point at the chart for figures. Drag across it to zoom in."));
    const here = marks.filter((mark) => Math.abs(mark.time / 1000 - step.time) <= stepS / 2);
    fill(
      readout,
      h("span", `${minute((step.time - stepS / 2) * 1000)} UTC`),
      step.score !== null && h("span", "score ", signed(step.score)),
      step.weight > 0 && h("span", "mean ", signed(step.sum / step.weight)),
      h("span", `${counted(volume(step), "mention")}: ${step.positive} positive, ${step.negative} negative`),
      here.slice(0, 4).map((mark) => h(`span.${mark.kind}-mark`, mark.label)),
    );
  }

  /** Events come with the most talked of first, which gets its label where two would overlap. */
  function drawMarks(u) {
    const { ctx, bbox } = u;
    const px = devicePixelRatio;
    const r = 4.5 * px;
    const taken = [];
    ctx.save();
    Object.assign(ctx, { font: FONT.replace("11", 11 * px), textAlign: "left", textBaseline: "middle", lineWidth: px });
    ctx.setLineDash([3 * px, 3 * px]);
    for (const { time, kind, label } of marks) {
      const [x, y] = [u.valToPos(time / 1000, "x", true), bbox.top - (kind === "alert" ? 7 : 19) * px];
      if (x < bbox.left || x > bbox.left + bbox.width) continue;
      ctx.strokeStyle = colour(kind, "60")();
      ctx.fillStyle = colour(kind)();
      if (marks.length <= MOST_RULED) ctx.stroke(new Path2D(`M${x} ${y}V${bbox.top + bbox.height}`));
      if (kind === "alert") {
        ctx.fill(new Path2D(`M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`));
        continue;
      }
      ctx.fillRect(x - 3 * px, y - 3 * px, 6 * px, 6 * px);
      const width = ctx.measureText(label).width;
      const left = Math.min(x - width / 2, ctx.canvas.width - width);
      if (taken.every(([from, to]) => left > to || left + width < from)) {
        ctx.fillText(label, left, y - 12 * px);
        taken.push([left - 2 * r, left + width + 2 * r]);
      }
    }
    ctx.restore();
  }

  /** Green above zero and red below it. */
  const bySign = (alpha) => (u) => {
    const zero = u.valToPos(0, "score", true);
    if (!Number.isFinite(zero)) return colour("muted")();
    const gradient = u.ctx.createLinearGradient(0, zero - 1, 0, zero + 1);
    gradient.addColorStop(0, colour("up", alpha)());
    gradient.addColorStop(1, colour("down", alpha)());
    return gradient;
  };

  function options() {
    const axis = { stroke: colour("muted"), font: FONT, ticks: { show: false }, grid: { stroke: colour("line"), width: 1 } };
    const bars = (name) => ({
      scale: "volume", width: 0, fill: colour(`${name}-bar`), points: { show: false }, paths: uPlot.paths.bars({ size: [0.72, 18, 1] }),
    });
    const scoreRange = (_, least, most) => {
      const [low, high] = [Math.min(-0.5, least ?? 0) - 0.1, Math.max(0.5, most ?? 0) + 0.1];
      return [low - ((high - low) * (VOLUME_SHARE + 0.03)) / (1 - VOLUME_SHARE - 0.03), high];
    };
    const aboveVolume = (u, ticks) => {
      const { min, max } = u.scales.score;
      return ticks.map((tick) => (tick < min + (max - min) * VOLUME_SHARE ? null : tick));
    };
    return {
      ...size(),
      padding: [40, 0, 0, 0],
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false } },
      scales: {
        x: { range: (_, least, most) => [least - stepS / 2, most + stepS / 2] },
        score: { range: scoreRange },
        volume: { range: (_, __, most) => [0, (most || 1) / VOLUME_SHARE] },
      },
      axes: [
        { ...axis, values: tickLabels, size: 28, space: 70 },
        { ...axis, scale: "score", size: 42, filter: aboveVolume, grid: { ...axis.grid, filter: aboveVolume }, values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : signedText(tick, 1))), incrs: [0.2, 0.5, 1, 2, 5, 10, 50, 100, 500] },
        { ...axis, scale: "volume", side: 1, size: 40, grid: { show: false }, splits: (u) => [0, Math.round(u.scales.volume.max * VOLUME_SHARE)] },
      ],
      series: [
        {},
        bars("up"),
        bars("flat"),
        bars("down"),
        { scale: "score", stroke: bySign(""), fill: bySign("22"), fillTo: 0, width: 2, points: { show: false } },
      ],
      hooks: {
        draw: [drawMarks],
        setCursor: [(u) => read(u.cursor.idx)],
        setSelect: [
          (u) => {
            const { left, width } = u.select;
            u.setSelect({ left: 0, width: 0 }, false);
            if (width > 10) onZoom(...[left, left + width].map((x) => Math.round(u.posToVal(x, "x") * 1000)));
          },
        ],
      },
    };
  }

  const size = () => ({ width: canvas.clientWidth, height: canvas.clientHeight });
  const observer = new ResizeObserver(() => plot?.setSize(size()));
  observer.observe(canvas);
  read(null);

  return {
    element: h(".chart", readout, canvas),
    repaint: () => plot?.redraw(),
    close: () => (observer.disconnect(), plot?.destroy()),
    show(shown) {
      ({ steps, marks, stepS } = shown);
      // Each stack of the volume is painted over the taller one before it.
      const columns = [(s) => s.time, volume, (s) => s.negative + s.neutral, (s) => s.negative, (s) => s.score];
      const data = columns.map((column) => steps.map(column));
      const mentions = data[1].reduce((a, b) => a + b, 0);
      const [alerts, events] = ["alert", "event"].map((kind) => counted(marks.filter((mark) => mark.kind === kind).length, kind));
      canvas.setAttribute("aria-label", `Score and volume: ${counted(mentions, "mention")}, ${alerts}, ${events}`);
      canvas.classList.toggle("quiet", !mentions);
      if (plot) plot.setData(data);
      else if (canvas.isConnected) plot = new uPlot(options(), data, canvas);
    },
  };
}
