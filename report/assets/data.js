// Reads what the files in page/ wrote.
// A track is unpacked only when it is drawn.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_VALUES = new Uint8Array(128);
[...DIGITS].forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));
const STATES = ["not measured", "measured", "failed", "skipped"];
const MOST_SAMPLES = 15;

// Five bits a digit, lowest first; the sixth says that more follow.
function numberReader(text) {
  let at = 0;
  const next = () => {
    let number = 0;
    for (let weight = 1; ; weight *= 32) {
      const digit = DIGIT_VALUES[text.charCodeAt(at++)];
      number += (digit & 31) * weight;
      if (digit < 32) return number;
    }
  };
  const signed = () => {
    const number = next();
    return number % 2 ? -(number + 1) / 2 : number / 2;
  };
  return { next, signed, done: () => at >= text.length };
}

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted.length ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : null;
}

// One series, or one total, over the runs from `first` on.
class Track {
  constructor(packed, owner) {
    Object.assign(this, { higher: false, band: 0, factor: 1 }, packed, owner);
    [this.latest, this.step, this.overall, this.lastMeasured] = packed.summary.split("\t");
  }

  // For each run: its samples, their median, its level and the number of its binary (0: unknown).
  get points() {
    return (this.unpacked ??= this.unpack());
  }

  unpack() {
    const reader = numberReader(this.data);
    const scale = 10 ** Math.abs(this.exponent);
    const points = [];
    let digits = 0;
    let stretch = 0;
    for (let run = this.first; !reader.done(); run++) {
      const header = reader.next();
      const count = Math.floor(header / STATES.length);
      const binary = reader.next();
      const samples = [];
      while (samples.length < Math.min(count, MOST_SAMPLES)) {
        digits += reader.signed();
        samples.push(this.exponent < 0 ? digits / scale : digits * scale);
      }
      while (this.levels[stretch + 1]?.[0] <= run) stretch++;
      const [, level = null] = this.levels[stretch] ?? [];
      const state = STATES[header % STATES.length];
      points.push({ run, state, count, binary, samples, value: median(samples), level });
    }
    return points;
  }

  // A value under the cursor or on the axis, in the unit that was chosen for the chart.
  reading(value, decimals) {
    const scaled = value * this.factor;
    const whole = Number.isInteger(scaled) || Math.abs(scaled) >= 999.95;
    const places = decimals ?? (whole ? 0 : Infinity);
    return (places > 6 ? scaled.toPrecision(4) : scaled.toFixed(places)) +
           (this.unit && ` ${this.unit}`);
  }
}

function readTable({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, row[i]])));
}

function readMachine(machine, findings) {
  const read = (packed, owner) => packed &&
    new Track(packed, { machine, ...owner, marks: (packed.marks ?? []).map((i) => findings[i]) });
  machine.tracks = machine.tests.flatMap(({ test, hashes, tracks }) =>
    tracks.map((packed) => read(packed, { test, hashes })));
  machine.bySeries = new Map(machine.tracks.map((track) => [track.series, track]));
  for (const total of machine.totals) {
    const owner = { total, test: "(total)", hashes: total.hashes };
    const [geomean, sum] = [read(total.geomean, owner), read(total.sum, owner)];
    Object.assign(total, { machine, geomean, sum, main: geomean ?? sum });
  }
}

// Links a finding to its machine, to its incident and to the track that its row draws.
function readFinding(finding, page) {
  const machine = page.machines[finding.machine];
  const total = finding.test === "(total)" && machine.totals.find(
    ({ metric, supplied }) => metric === finding.metric && supplied === finding.series >= 0);
  const track = total?.main ?? machine.bySeries.get(finding.series) ?? null;
  const incident = page.incidents[finding.incident] ?? null;
  if (incident?.list === finding.list) incident.members.push(finding);
  Object.assign(finding, { machine, track, incident });
}

function readPage() {
  const page = JSON.parse(document.getElementById("data").textContent);
  page.findings = readTable(page.findings);
  for (const machine of page.machines) readMachine(machine, page.findings);
  for (const incident of page.incidents) incident.members = [];
  for (const finding of page.findings) readFinding(finding, page);
  // An incident with one finding needs no heading, and a trend lists its findings by total.
  const hasHeading = ({ members }) => members.length > 1 && page.kind !== "trend";
  for (const incident of page.incidents.filter(hasHeading))
    for (const finding of incident.members) finding.group = incident;
  return page;
}
