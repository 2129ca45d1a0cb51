// Figures in words, as phrase/figures.c writes them. A missing figure is null, and gives "".

const PREFIXES = ["p", "n", "µ", "m", "", "k", "M", "G", "T"];
const NO_PREFIX = PREFIXES.indexOf("");

// The factor and the unit in which values of about this size are shown.
function unitScale(size, unit) {
  let prefix = NO_PREFIX;
  let factor = 1;
  if (unit === "s") {
    for (; size > 0 && size * factor < 0.99995 && prefix > 0; prefix--) factor *= 1000;
  } else if (size >= 1e5) {
    for (; size * factor >= 999.95 && prefix < PREFIXES.length - 1; prefix++) factor /= 1000;
  }
  const name = PREFIXES[prefix] + (unit === "unstated" ? "" : unit ?? "");
  return { factor, suffix: name && ` ${name}` };
}

function valueText(value, unit) {
  if (!Number.isFinite(value)) return "";
  const { factor, suffix } = unitScale(Math.abs(value), unit);
  const scaled = value * factor;
  const size = Math.abs(scaled);
  const whole = Math.abs(scaled - Math.round(scaled)) <= 1e-12 * size || size >= 999.95;
  return (whole && size < 1e9 ? scaled.toFixed(0) : scaled.toPrecision(4)) + suffix;
}

function percentText(fraction) {
  if (!Number.isFinite(fraction)) return "";
  const size = Math.abs(fraction);
  if (size < 5e-5) return "0.00%";
  const digits = size >= 10 ? 0 : size < 0.01 ? 2 : 1;
  const text = size >= 1e4 ? (100 * size).toPrecision(2) : (100 * size).toFixed(digits);
  return `${fraction > 0 ? "+" : "−"}${text}%`;
}

// Positive for a value that rose, also where it was below zero.
function relativeChange(before, after) {
  return before && Number.isFinite(after) ? (after - before) / Math.abs(before) : null;
}

function levelsText(before, after, unit) {
  return [valueText(before, unit), valueText(after, unit)].filter(Boolean).join(" → ");
}

// From zero there is no ratio, so the difference is shown.
function changeText({ before, after, change }, unit) {
  if (change !== null || before === null || after === null) return percentText(change);
  return (after > before ? "+" : "") + valueText(after - before, unit);
}

// Whether a change was counted and not estimated, so that no test of significance applies.
function isExact({ low, high }) {
  return low !== null && high !== null && Math.abs(high - low) < 1e-6;
}

function intervalText({ low, high }) {
  if (low === null || high === null) return "";
  return isExact({ low, high }) ? "exact" : `${percentText(low)} to ${percentText(high)}`;
}

function confidenceText(confidence) {
  if (confidence === null) return "";
  return `${confidence > 0.995 ? ">99" : Math.round(100 * confidence)}% sure`;
}

function probabilityText(name, p) {
  return p === null ? "" : `${name} ${p < 1e-4 ? "< 0.0001" : `= ${Number(p.toPrecision(2))}`}`;
}

function countText(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

const VERDICT_TONES = {
  failed: "bad",
  regressed: "bad",
  environment: "doubt",
  suspect: "doubt",
  improved: "good",
  fixed: "good",
};

function verdictTone(verdict) {
  return VERDICT_TONES[verdict] ?? "faint";
}

// A test's name with its folders faint, since the last part is what people look for.
function nameNode(name) {
  const separator = name.includes("/") ? "/" : name.split(".").length > 3 ? "." : null;
  const cut = separator ? name.slice(0, -1).lastIndexOf(separator) + 1 : 0;
  const folders = name.slice(0, cut).split(/(?<=[/.])/).map((part) => [part, html("wbr")]);
  return span("name", span("faint", folders), html("b", {}, name.slice(cut)));
}

const HEADLINE_TONES = { bad: /^\d.* (fail|regr)/, doubt: / (susp|envi)/, good: / (impr|fixed)/ };

// "3 regressions, 2 suspects", with each count in the colour of its verdict.
function headlineNode(headline) {
  const tone = (part) => Object.keys(HEADLINE_TONES).find((key) => HEADLINE_TONES[key].test(part));
  return span("headline", headline.split(/(?<=,) /).map(
    (part) => [span(`part ${tone(part) ?? ""}`, part), " "]));
}
