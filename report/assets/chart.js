// The chart of one track: hover or the arrow keys read it, and dragging or the buttons zoom it.

const CHART = { height: 280, left: 62, right: 12, top: 24, bottom: 26, fewestRuns: 3, drag: 6 };

class Chart {
  // `focus` is the finding that it is drawn for, if any.
  constructor(track, focus) {
    Object.assign(this, { track, focus, fromZero: false });
    this.range = [0, track.points.length];
    this.centre = focus?.start ? focus.start - track.first : track.points.length;
    this.picture = svg("svg", {
      tabindex: 0,
      role: "img",
      "aria-label": `${track.test}, ${track.metric}, ${track.points.length} runs`,
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) => this.move(event),
      onpointerup: (event) => this.release(event),
      onpointercancel: () => this.release(null),
      onpointerleave: (event) => event.pointerType === "mouse" && this.point(null),
      onblur: () => this.point(null),
      ondblclick: () => this.zoomTo(0, Infinity),
      onkeydown: (event) => this.key(event),
    });
    this.tip = html("div", { class: "tip", role: "status", hidden: true });
    this.node = div("chart", div("plot", this.picture, this.tip),
                    div("under", this.legend(), this.controls()));
    this.node.chart = this;
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  revisionAt(index) {
    return this.track.machine.runs[this.track.points[index].run][0];
  }

  // Its part of the page's address. Revisions name the zoom, so it holds on the next night's page.
  get view() {
    const [from, to] = this.range;
    const zoomed = to - from < this.track.points.length;
    return { from: zoomed && this.revisionAt(from), to: zoomed && this.revisionAt(to - 1),
             zero: this.fromZero && "1" };
  }

  show({ from, to, zero }) {
    const revisions = this.track.points.map((_, index) => this.revisionAt(index));
    const start = Math.max(0, revisions.indexOf(from));
    const end = revisions.indexOf(to, start) + 1 || revisions.length;
    this.range = [start, end];
    if (end - start < revisions.length) this.centre = (start + end) / 2;
    this.fromZero = Boolean(zero);
    this.draw();
  }

  legend() {
    const { track } = this;
    const key = (kind, text) => span("key", span(`swatch ${kind}`), text);
    return div("legend faint",
      track.points.some((point) => point.count > 1) && key("of-samples", "samples"),
      track.levels.length > 0 && key("of-level", "level"),
      track.band > 0 && key("of-noise", "95% noise band"),
      track.hashes.length > 0 && key("of-binary", "a band for each binary"),
      span("key", track.higher ? "higher is better" : "lower is better"));
  }

  controls() {
    this.zero = button("From zero", () => {
      this.fromZero = !this.fromZero;
      this.draw();
      announce(this.node, "zoomed");
    });
    this.reset = button("All runs", () => this.zoomTo(0, Infinity));
    return div("controls", this.track.points.length > CHART.fewestRuns && [
      span("faint hint", "drag to zoom"),
      button("+", () => this.zoomBy(0.5), { "aria-label": "Zoom in" }),
      button("−", () => this.zoomBy(2), { "aria-label": "Zoom out" }),
      this.reset,
    ], this.zero);
  }

  draw() {
    const { track } = this;
    const width = this.picture.parentNode.clientWidth;
    const points = track.points.slice(...this.range);
    if (!width || !points.length) return;
    const foot = CHART.height - CHART.bottom;
    const box = { left: CHART.left, right: width - CHART.right,
                  top: CHART.top, bottom: track.hashes.length > 0 ? foot - STRIP : foot };
    const frame = (this.frame = makeFrame(points, box, chartRange(track, points, this.fromZero)));
    this.cursor = svg("g");
    this.selection = svg("rect", { class: "selection", y: box.top, height: box.bottom - box.top });
    fill(this.picture, { width, height: CHART.height, "data-runs": points.length }, [
      binaryLayer(track, frame), valueAxis(track, frame),
      runAxis(frame, track.machine, foot),
      baselineLayer(track, frame), markLayer(track, frame, this.focus),
      points.length > 2 && medianLine(frame), sampleDots(frame), levelLayer(track, frame),
      failureCrosses(frame, 7), this.selection, this.cursor,
    ]);
    this.reset.disabled = points.length === track.points.length;
    this.zero.setAttribute("aria-pressed", this.fromZero);
    this.point(null);
  }

  zoomTo(from, count) {
    const all = this.track.points.length;
    const size = Math.min(all, Math.max(CHART.fewestRuns, Math.round(count)));
    const start = Math.max(0, Math.min(all - size, Math.round(from)));
    this.range = [start, start + size];
    this.draw();
    announce(this.node, "zoomed");
  }

  zoomBy(factor) {
    const count = (this.range[1] - this.range[0]) * factor;
    this.zoomTo(this.centre - count / 2, count);
  }

  pixel(event) {
    const x = event.clientX - this.picture.getBoundingClientRect().left;
    return Math.max(this.frame.left, Math.min(this.frame.right - 0.01, x));
  }

  indexAt(x) {
    return this.range[0] + Math.floor((x - this.frame.left) / this.frame.slot);
  }

  press(event) {
    this.dragFrom = event.pointerType === "mouse" && event.button === 0 ? this.pixel(event) : null;
    if (this.dragFrom) this.picture.setPointerCapture(event.pointerId);
    this.move(event);
  }

  move(event) {
    const x = this.pixel(event);
    this.point(this.indexAt(x));
    if (!this.dragFrom) return;
    this.selection.setAttribute("x", Math.min(x, this.dragFrom));
    this.selection.setAttribute("width", Math.abs(x - this.dragFrom));
  }

  release(event) {
    const ends = event && this.dragFrom ? extent([this.dragFrom, this.pixel(event)]) : [0, 0];
    this.dragFrom = null;
    this.selection.setAttribute("width", 0);
    if (ends[1] - ends[0] < CHART.drag) return;
    const [from, to] = ends.map((x) => this.indexAt(x));
    this.centre = (from + to + 1) / 2;
    this.zoomTo(from, to - from + 1);
  }

  key(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const [from, to] = this.range;
    const index = Math.max(0, Math.min(this.track.points.length - 1,
                                       this.index === null ? to - 1 : this.index + step));
    if (index < from || index >= to) this.zoomTo(from + step, to - from);
    this.point(index);
  }

  // Shows one run's figures and lights up every band of its binary. null hides them.
  point(index) {
    const { frame, tip } = this;
    const point = this.track.points[(this.index = index)];
    for (const band of this.picture.querySelectorAll(".band"))
      band.classList.toggle("lit", Number(band.dataset.binary) === point?.binary);
    tip.hidden = !point;
    if (!point) return void this.cursor.replaceChildren();
    const x = frame.x(point.run);
    setChildren(this.cursor, path("cursor", [`M${at(x, frame.top)}V${frame.bottom}`]),
      point.value !== null &&
        svg("circle", { class: "ring", cx: x, cy: frame.y(point.value), r: 5 }));
    setChildren(tip, describePoint(this.track, index));
    const left = x > frame.right / 2 ? x - tip.offsetWidth - 14 : x + 14;
    tip.style.left = `${Math.max(0, Math.min(left, frame.right - tip.offsetWidth))}px`;
  }
}

function describeBinary(track, index) {
  const { binary } = track.points[index];
  if (!binary) return null;
  const earlier = track.points.slice(0, index).filter((point) => point.binary);
  const first = earlier.find((point) => point.binary === binary);
  const age = first ? `first seen at ${track.machine.runs[first.run][0]}`
                    : earlier.length > 0 && "new";
  return div("", span(`swatch binary${binaryColours(track).get(binary)}`), "binary ",
             dotted(html("code", {}, track.hashes[binary - 1]), age && span("faint", age)));
}

function describePoint(track, index) {
  const { run, value, count, samples, level, state } = track.points[index];
  const [revision, time] = track.machine.runs[run];
  const previous = track.points.findLast((point) => point.run < run && point.value !== null);
  const percent = (100 * (value - previous?.value)) / Math.abs(previous?.value);
  const step = Number.isFinite(percent) && (percent > 0 ? "+" : "") +
    percent.toFixed(Math.abs(percent) < 1 ? 2 : 1);
  const spread = extent(samples).map((sample) => track.reading(sample)).join(" to ");
  return [
    div("", dotted(span("", "revision ", html("b", {}, revision)), time && span("faint", time))),
    value === null ? div(state === "failed" ? "bad" : "faint", state)
      : div("", span("value", track.reading(value)),
            step && span("faint", ` ${step}% from the run before`)),
    count > 1 && div("faint", `median of ${count} samples, ${spread}`),
    level !== null && div("faint", `level ${track.reading(level)}`),
    describeBinary(track, index),
    track.marks.filter((finding) => finding.start === run).map((finding) =>
      div(finding.tone, `${finding.verdict} ${finding.changeText}, raised at ${finding.revision}`)),
    (track.total?.steps?.[index] ?? []).map(([name, change]) =>
      div("mover", span("number", change), nameNode(track.machine.movers[name]))),
  ];
}
