// Reads what data.c, findings.c and track.c in page/ wrote.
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
    Object.assign(this, { higher: false, noise: 0 }, packed, owner);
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

  // The newest value, and its change against the value before it and against the first.
  get summary() {
    if (!this.summarised) {
      const values = this.points.map((point) => point.value).filter((value) => value !== null);
      const latest = values.at(-1) ?? null;
      const step = relativeChange(values.at(-2), latest);
      const overall = values.length > 1 ? relativeChange(values[0], latest) : null;
      this.summarised = { latest, step, overall };
    }
    return this.summarised;
  }

  // Its own findings, and the changes of the machine that moved every test. A suspect gives way
  // to what it turned out to be.
  get marks() {
    const latest = new Map(this.findings.map((finding) => [finding.start, finding]));
    const own = this.findings.filter((f) => f.verdict !== "suspect" || latest.get(f.start) === f);
    const shifts = this.total ? [] : this.machine.shifts.filter((f) => f.metric === this.metric);
    return [...own, ...shifts];
  }
}

function readTable({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, row[i]])));
}

function readTotal(total, machine) {
  const owner = { machine, total, test: "(total)", hashes: [], findings: [] };
  for (const kind of ["geomean", "sum"]) {
    if (total[kind]) total[kind] = new Track(total[kind], owner);
  }
  return Object.assign(total, { machine, main: total.geomean ?? total.sum });
}

function readMachine(machine, index) {
  machine.tracks = machine.tests.flatMap(({ test, hashes, tracks }) =>
    tracks.map((packed) => new Track(packed, { machine, test, hashes, findings: [] })));
  machine.totals = machine.totals.map((total) => readTotal(total, machine));
  machine.findings = readTable(machine.findings);
  const tracks = new Map(machine.tracks.map((track) => [track.series, track]));
  for (const finding of machine.findings) {
    const total = machine.totals.find(
      (t) => finding.test === "(total)" && t.metric === finding.metric &&
             t.supplied === finding.series >= 0);
    const track = total?.main ?? tracks.get(finding.series) ?? null;
    const group = finding.group && [index, finding.raised, finding.verdict, finding.group].join();
    Object.assign(finding, { machine, track, group });
    const known = track?.findings.some(
      (other) => other.start === finding.start && other.verdict === finding.verdict);
    if (track && !known && finding.verdict !== "unchanged") track.findings.push(finding);
  }
  machine.shifts = machine.findings.filter((f) => f.series < 0 && f.verdict === "environment");
  return machine;
}

function readPage() {
  const page = JSON.parse(document.getElementById("data").textContent);
  page.machines = page.machines.map(readMachine);
  return page;
}
