// The layers of a chart, each drawn on a frame.

const CHARACTER_WIDTH = 6.6; // of the chart's labels, in pixels
const STRIP = 15; // the height of the row of hashes under a chart
const NARROWEST_BAND = 10; // on average, in pixels. Narrower ones show only in that row
const WILD_SHARE = 0.005; // of the samples, at either end, may be off the scale

// Covers every median and level, and the samples that are not far outliers.
function chartRange(track, points, fromZero) {
  const { band } = track;
  const [low, high] = extent(points.flatMap(({ value, level }) =>
    (level === null ? [value] : [value, level * (1 - band), level * (1 + band)])));
  const reach = points.length <= 2 ? Infinity : Math.max(high - low, Math.abs(high) * 0.1);
  const samples = Float64Array.from(points.flatMap((point) => point.samples)).sort();
  const wild = Math.floor(samples.length * WILD_SHARE);
  const [least, most] = extent(samples.subarray(wild, samples.length - wild));
  const range = [Math.min(low, Math.max(least, low - reach)),
                 Math.max(high, Math.min(most, high + reach))];
  return padRange(fromZero ? extent([0, ...range]) : range, 0.02, 0.08);
}

function valueAxis(track, frame) {
  const { factor } = track;
  const rough = ((frame.high - frame.low) * factor) / 8;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size >= rough);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const nodes = [];
  for (let i = Math.ceil((frame.low * factor) / step); i * step <= frame.high * factor; i++) {
    const y = frame.y((i * step) / factor);
    const text = track.reading((i * step) / factor, decimals);
    nodes.push(path("grid", [`M${at(frame.left, y)}H${frame.right}`]),
               svg("text", { class: "end", x: frame.left - 8, y: y + 4 }, text));
  }
  return nodes;
}

// A git hash says nothing about when, so such runs are labelled by their dates.
function runLabel({ runs }, run, dated) {
  const [revision, time] = runs[run];
  if (dated && time && /^[0-9a-f]{12}$/.test(revision)) return time.slice(0, 10);
  return revision.length > 20 ? `…${revision.slice(-19)}` : revision;
}

function runAxis(frame, machine, y) {
  const label = (run) => runLabel(machine, run, frame.points.length > 12);
  const widest = extent(frame.points.map(({ run }) => label(run).length))[1] * CHARACTER_WIDTH;
  const every = Math.ceil((widest + 24) / frame.slot);
  const last = frame.points.at(-1).run;
  return frame.points
    .filter(({ run }) => (last - run) % every === 0 && frame.x(run) > widest / 2)
    .map(({ run }) => {
      const x = Math.min(frame.x(run), frame.right + 8 - widest / 2);
      return [path("tick", [`M${at(frame.x(run), y)}v4`]),
              svg("text", { class: "middle", x, y: y + 17 }, label(run))];
    });
}

function binaryLayer(track, frame) {
  const bands = binaryBands(track, frame);
  if (!bands.length && frame.points.some((point) => point.binary))
    return svg("text", { x: frame.left, y: frame.bottom + 11 }, "zoom in to see the binaries");
  const crowded = bands.length > (frame.right - frame.left) / NARROWEST_BAND;
  return bands.map((band) => {
    const hash = track.hashes[band.binary - 1];
    const fits = band.width > hash.length * CHARACTER_WIDTH + 10;
    return [bandRect(band, frame.top, frame.bottom - frame.top, crowded ? "band unlit" : "band"),
            bandRect(band, frame.bottom, STRIP, "strip"),
            fits && svg("text", { class: "hash", x: band.x + 5, y: frame.bottom + 11 }, hash)];
  });
}

// A run's samples lie side by side in its slot. Those off the scale are arrowheads at its edge.
function sampleDots(frame) {
  const dots = new Set();
  const arrows = new Set();
  for (const { run, samples } of frame.points) {
    const apart = Math.min((frame.slot * 0.5) / samples.length, 9);
    samples.forEach((value, i) => {
      const x = frame.x(run) + (i - (samples.length - 1) / 2) * apart;
      if (value > frame.high) arrows.add(`M${at(x - 3, frame.top + 5)}l3 -5l3 5z`);
      else if (value < frame.low) arrows.add(`M${at(x - 3, frame.bottom - 5)}l3 5l3 -5z`);
      else dots.add(dotStep(frame.slot < 1 ? Math.round(x) : x, Math.round(frame.y(value))));
    });
  }
  const size = frame.slot > 40 ? "large" : frame.slot < 6 ? "small" : "";
  return [path(`samples ${size}`, [...dots]), path("outliers", [...arrows])];
}

function levelLayer(track, frame) {
  return stretches(frame.points, "level").filter(({ key }) => key !== null).map((stretch) => {
    const x = frame.x(stretch.from) - frame.slot / 2;
    const width = (stretch.to - stretch.from + 1) * frame.slot;
    const y = frame.y(stretch.key);
    const reach = Math.abs(frame.y(stretch.key * (1 + track.band)) - y);
    return [reach > 0 && svg("rect", { class: "noise", x, width, y: y - reach, height: 2 * reach }),
            path("level", [`M${at(x, y)}h${width}`])];
  });
}

function markLabel(finding) {
  const doubt = { suspect: "?", environment: " environment" }[finding.verdict] ?? "";
  return (finding.changeText || finding.verdict) + doubt;
}

// The finding in `focus` gets its label first, then the largest changes, and suspects last, as long
// as there is room. A gap shows by itself where a test came or went.
function markLayer(track, frame, focus) {
  const weight = (finding) => (finding === focus ? Infinity
    : finding.verdict === "suspect" ? -1 : Math.abs(finding.change ?? 0));
  const placed = [];
  const moves = track === track.total?.main ? track.total.moves : [];
  const unraised = moves.map(([start, change, changeText]) =>
    ({ start, change, changeText, verdict: "moved", tone: "faint" }));
  const others = [...track.marks, ...unraised].filter(({ start, verdict }) =>
    start !== focus?.start && verdict !== "missing" && verdict !== "new");
  return [...others, focus].filter((finding) => finding && markX(frame, finding) !== null)
    .sort((a, b) => weight(b) - weight(a)).map((finding) => {
      const x = markX(frame, finding);
      const { tone } = finding;
      const text = markLabel(finding);
      const half = (text.length * CHARACTER_WIDTH) / 2 + 3;
      const middle = Math.min(x, frame.right + 8 - half);
      const fits = placed.every((other) => Math.abs(other.middle - middle) >= other.half + half);
      if (fits) placed.push({ middle, half });
      const classes = `middle label ${tone}${finding === focus ? " focus" : ""}`;
      const label = { class: classes, x: middle, y: frame.top - 8 };
      return [path(`mark ${tone} ${finding.verdict}`, [`M${at(x, frame.top - 3)}V${frame.bottom}`]),
              fits && svg("text", label, text)];
    });
}

function baselineLayer({ machine }, frame) {
  if (!frame.points.some((point) => point.run === machine.baseline)) return null;
  const x = frame.x(machine.baseline);
  const side = x > (frame.left + frame.right) / 2 ? -1 : 1;
  const label = { class: side < 0 && "end", x: x + 5 * side, y: frame.top + 13 };
  return [path("baseline", [`M${at(x, frame.top)}V${frame.bottom}`]),
          svg("text", label, "baseline")];
}
