// Lays out each kind of page.

const FIRST_ROWS = 12;
const FIRST_TESTS = 25;
const OPEN_CHARTS = 6;
const FEW_MACHINES = 6;
const FEW_TOTALS = 3;

function addList(page, ...settings) {
  page.lists.push(new List(...settings));
  return page.lists.at(-1).node;
}

// The lists of findings, by verdict, and "open", "triaged" and "passing". An empty one is false.
function findingLists(page) {
  const list = (key, title) => {
    const findings = page.findings.filter((finding) => finding.list === key);
    return findings.length > 0 &&
      addList(page, title, findings, findingView(findings, page), key === "passing" ? 0 : FIRST_ROWS);
  };
  const titles = { ...page.verdicts, open: [page.openHeading], triaged: ["Accepted or muted"],
                   passing: ["Tests that came or went"] };
  return Object.fromEntries(
    Object.entries(titles).map(([key, [title]]) => [key, list(key, title)]));
}

// What belongs to one machine. It is hidden while another one is chosen.
function machineBlock(machine, page, ...content) {
  return (machine.node = div("", page.machines.length > 1 && div("machine overview",
    html("h2", {}, machine.name), span("small faint", dotted(...machine.facts))), content));
}

// [text, tone] parts for a machine's chip, on the pages that rank no findings.
function summaryOf({ totals, facts }, kind) {
  if (kind === "history") return facts.map((fact) => [fact, "faint"]);
  return kind !== "trend" ? [] : totals.slice(0, FEW_TOTALS).map(({ metric, figure, label, tone }) =>
    [label ? `${metric} ${label}` : `${metric} ${figure}`, tone]);
}

function notes(lines) {
  return lines.length > 0 &&
    html("ul", { class: "notes faint" }, lines.map((line) => html("li", {}, line)));
}

function allTests(page, title) {
  const tracks = page.machines.flatMap((machine) => machine.tracks);
  return tracks.length > 0 && addList(page, title, tracks, trackView(page), FIRST_TESTS);
}

// A bar for each run of a replay: regressions and failures upwards, improvements downwards.
function findingsByRun(machine, page, search) {
  const runs = new Map();
  for (const { list, tone, revision, raised, machine: owner } of page.findings) {
    if (owner !== machine || !list || (tone !== "bad" && tone !== "good")) continue;
    if (!runs.has(raised)) runs.set(raised, { revision, bad: 0, good: 0 });
    runs.get(raised)[tone]++;
  }
  const most = extent([...runs.values()].flatMap(({ bad, good }) => [bad, good]))[1];
  const height = (count) => count && Math.max(2, (48 * count) / most);
  const share = 100 / machine.replayed;
  const bars = [...runs].reverse().map(([raised, { revision, bad, good }]) => {
    const bar = (tone, y, size) => svg("rect", { class: tone, y, height: size,
      x: `${(raised + 0.1) * share}%`, width: `${Math.max(0.8 * share, 0.15)}%` });
    return svg("g", { onclick: () => search(`raised:${revision};`, machine) },
      svg("title", {}, `${revision}: ${bad} worse, ${good} better`),
      bar("bad", 49 - height(bad), height(bad)), bar("good", 51, height(good)));
  });
  return bars.length > 0 && div("card by-run",
    html("h3", {}, "Findings by run ",
         span("small faint", `worse above, better below, up to ${most}; click a bar to list them`)),
    svg("svg", { height: 114 }, svg("line", { class: "axis", x2: "100%", y1: 50, y2: 50 }), bars,
        svg("text", { y: 112 }, machine.firstRevision),
        svg("text", { class: "end", x: "100%", y: 112 }, machine.runs.at(-1)[0])));
}

function scoreCards(score) {
  return score && div("totals score", Object.entries(score).map(([label, count]) =>
    div("card total", span("figure", count.toLocaleString("en")), span("faint", label))));
}

// The totals of one machine fit above its regressions. Those of a few come after them, and those of
// many after all findings.
function reportLayout(page, search) {
  const found = findingLists(page);
  const overviews = page.machines.map((machine) => machineBlock(machine, page, div("overview",
    page.kind === "replay" ? findingsByRun(machine, page, search)
                           : totalCards(machine, page))));
  const urgent = [found.failed, found.regressed, found.environment];
  const several = page.machines.length > 1;
  const many = page.machines.length > FEW_MACHINES;
  const linesOf = (key) => page.machines.flatMap((machine) =>
    machine[key].map((line) => (several ? `${machine.name}: ${line}` : line)));
  return [
    linesOf("doubts").map((line) => html("p", { class: "reason" }, line)),
    scoreCards(page.score),
    !several && overviews, urgent, several && !many && overviews,
    found.suspect, found.open,
    page.older && html("p", { class: "small faint overview" }, page.older),
    found.improved, found.fixed, found.missing,
    found.new, found.triaged, found.passing, many && overviews, found.unchanged,
    page.kind !== "compare" && allTests(page, "All tests"),
    notes(linesOf("notes")),
  ];
}

function historyLayout(page) {
  const node = allTests(page, "Series");
  const [list] = page.lists;
  for (const track of list.items.slice(0, OPEN_CHARTS)) list.open(track);
  return node;
}

function trendLayout(page) {
  const changes = ({ metric, main }) => {
    const found = [...main.marks].reverse();
    return found.length > 0 &&
      addList(page, `Changes of ${metric}`, found, findingView(found, page), FIRST_ROWS);
  };
  return page.machines.map((machine) => machineBlock(
    machine, page, machine.totals.map((total) => [trendPanel(total, page), changes(total)]),
    machine.totals.length === 0 && html("p", {}, "No test has passed with a value.")));
}
