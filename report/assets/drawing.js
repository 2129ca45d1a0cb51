// What sparklines and charts share. A frame maps runs and values to pixels.

const BINARY_COLOURS = 6;

// Each run has a slot of equal width, with its point in the middle.
function makeFrame(points, { left, right, top, bottom }, [low, high]) {
  const slot = (right - left) / points.length;
  const x = (run) => left + (run - points[0].run + 0.5) * slot;
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  return { points, left, right, top, bottom, low, high, slot, x, y };
}

function extent(values) {
  let low = Infinity;
  let high = -Infinity;
  for (const value of values) {
    if (value === null) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low <= high ? [low, high] : [0, 0];
}

// Adds a margin, and widens the range to `least` of its size so that noise does not look large.
function padRange([low, high], least, margin) {
  const size = Math.max(Math.abs(low), Math.abs(high)) || 1;
  const pad = Math.max((high - low) * margin, (size * least - (high - low)) / 2);
  return [low >= 0 ? Math.max(0, low - pad) : low - pad, high + pad];
}

// Splits points into stretches over which `key` stays the same.
function stretches(points, key) {
  const found = [];
  for (const point of points) {
    const last = found.at(-1);
    if (last && last.key === point[key]) last.to = point.run;
    else found.push({ key: point[key], from: point.run, to: point.run });
  }
  return found;
}

// A colour for each binary of a track, different from those of its neighbours where possible.
function binaryColours(track) {
  if (track.colours) return track.colours;
  const order = stretches(track.points.filter((point) => point.binary), "binary").map((s) => s.key);
  const neighbours = new Map(order.map((binary) => [binary, new Set()]));
  order.forEach((binary, i) => neighbours.get(binary).add(order[i - 1]).add(order[i + 1]));
  const colours = new Map();
  for (const [binary, others] of neighbours) {
    const taken = new Set([...others].map((other) => colours.get(other)));
    let colour = colours.size;
    while (taken.size < BINARY_COLOURS && taken.has(colour % BINARY_COLOURS)) colour++;
    colours.set(binary, colour % BINARY_COLOURS);
  }
  return (track.colours = colours);
}

// The stretches of one binary, in pixels. A gap parts them, so that colour is not needed.
function binaryBands(track, frame) {
  const bands = stretches(frame.points, "binary").filter((band) => band.key);
  const tooThin = bands.length > (frame.right - frame.left) / 2;
  return (tooThin ? [] : bands).map(({ key, from, to }) => {
    const width = (to - from + 1) * frame.slot;
    const gap = Math.min(width / 4, frame.slot > 10 ? 2 : 1);
    const x = frame.x(from) - frame.slot / 2 + gap / 2;
    return { binary: key, x, width: width - gap, colour: binaryColours(track).get(key) };
  });
}

function bandRect({ x, width, colour, binary }, y, height, classes) {
  const properties = { x, y, width, height, "data-binary": binary };
  return svg("rect", { class: `${classes} binary${colour}`, ...properties });
}

function at(x, y) {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

function path(classes, steps) {
  return steps.length > 0 && svg("path", { class: classes, d: steps.join("") });
}

// A path of dots: lines of no length, with round caps.
function dotStep(x, y) {
  return `M${at(x, y)}h0`;
}

// Across runs that have no value, the line is dotted.
function medianLine(frame) {
  const measured = frame.points.filter((point) => point.value !== null);
  const [line, bridges] = [[], []];
  const place = ({ run, value }) => at(frame.x(run), frame.y(value));
  measured.forEach((point, i) => {
    const joined = measured[i - 1]?.run === point.run - 1;
    line.push(joined ? `L${place(point)}` : `M${place(point)}h0`);
    if (i > 0 && !joined) bridges.push(`M${place(measured[i - 1])}L${place(point)}`);
  });
  return [path("median", line), path("median bridge", bridges)];
}

function failureCrosses(frame, size) {
  const failed = frame.points.filter((point) => point.state === "failed");
  return path("cross", failed.map(({ run }) => {
    const corner = at(frame.x(run) - size / 2, frame.bottom - size - 2);
    return `M${corner}l${size} ${size}m0 ${-size}l${-size} ${size}`;
  }));
}

// A finding stands between its last good run and its first changed one.
function markX(frame, finding) {
  const inside = finding.start >= frame.points[0].run && finding.start <= frame.points.at(-1).run;
  return inside ? frame.x(finding.start) - frame.slot / 2 : null;
}
