// Reading and zooming a chart by mouse, finger or keyboard.

const MIN_DRAG_PX = 12;

/** A drag across the plot calls `onZoom` with its two ends in milliseconds. A tap reads the step under it. */
export function dragToZoom(plot, onZoom) {
  const { over } = plot;
  let start = null;
  const place = (event) => Math.max(0, Math.min(over.clientWidth, event.clientX - over.getBoundingClientRect().left));
  const select = (left, width) => plot.setSelect({ left, width, top: 0, height: over.clientHeight }, false);
  const stop = () => ((start = null), select(0, 0));

  over.addEventListener("pointerdown", (event) => {
    if (event.button > 0 || event.target.closest("a, button")) return;
    start = place(event);
    over.setPointerCapture(event.pointerId);
    plot.setCursor({ left: start, top: 1 });
  });
  over.addEventListener("pointermove", (event) => start !== null && select(Math.min(start, place(event)), Math.abs(place(event) - start)));
  over.addEventListener("pointercancel", stop);
  over.addEventListener("pointerup", (event) => {
    if (start === null) return;
    const ends = [start, place(event)].sort((a, b) => a - b);
    stop();
    if (ends[1] - ends[0] >= MIN_DRAG_PX) onZoom(...ends.map((left) => plot.posToVal(left, "x") * 1000));
  });
}

/** The arrow keys, Home and End move the cursor from step to step. The first and last steps lie outside the plot. */
export function stepByKey(plot, event) {
  const [times] = plot.data;
  const [at, last] = [plot.cursor.idx ?? times.length - 1, times.length - 2];
  const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 1, End: last }[event.key];
  if (wanted === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  plot.setCursor({ left: plot.valToPos(times[Math.max(1, Math.min(last, wanted))], "x"), top: 1 });
}
