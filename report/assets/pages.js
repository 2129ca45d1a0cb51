// Lays out each kind of page. Each layout appends the Lists that it makes to `lists`.

const FIRST_ROWS = 10;
const FIRST_TESTS = 25;
const OPEN_CHARTS = 6;
const FEW_MACHINES = 6;
const RANKED = ["regressed", "improved"];

function addList(lists, ...settings) {
  lists.push(new List(...settings));
  return lists.at(-1).node;
}

// The findings of several machines are ranked as each machine's are: by how large a change is at
// least, with a group standing where its first member does.
function rankTogether(findings) {
  const weight = ({ change, low, high }) =>
    (change === null ? Number.MAX_VALUE : (change > 0 ? low : -high) ?? Math.abs(change));
  return groupsOf(findings).sort((a, b) => weight(b[0]) - weight(a[0])).flat();
}

// The lists of findings, by verdict, and "open" and "triaged". A list with no findings is false.
function findingLists(page, lists) {
  const all = page.machines.flatMap((machine) => machine.findings);
  const list = (key, title) => {
    let findings = all.filter((f) => (f.list === "raised" ? f.verdict : f.list) === key);
    if (page.kind === "replay") findings.sort((a, b) => b.raised - a.raised);
    else if (page.machines.length > 1 && RANKED.includes(key)) findings = rankTogether(findings);
    return findings.length > 0 &&
      addList(lists, title, findings, findingView(findings, page), FIRST_ROWS);
  };
  const titles = { ...page.headings, open: "Still open", triaged: "Accepted or muted" };
  return Object.fromEntries(Object.entries(titles).map(([key, title]) => [key, list(key, title)]));
}

// What belongs to one machine. It is hidden while another one is chosen.
function machineBlock(machine, page, ...content) {
  return (machine.node = div("", page.machines.length > 1 && div("machine overview",
    html("h2", {}, machine.name), span("small faint", dotted(...machine.facts))), content));
}

function notes(lines) {
  return lines.length > 0 &&
    html("ul", { class: "notes faint" }, lines.map((line) => html("li", {}, line)));
}

function allTests(page, lists, title) {
  const tracks = page.machines.flatMap((machine) => machine.tracks);
  return tracks.length > 0 && addList(lists, title, tracks, trackView(page), FIRST_TESTS);
}

// A bar for each run of a replay: regressions and failures upwards, improvements downwards.
function findingsByRun(machine, search) {
  const runs = new Map();
  for (const { list, verdict, revision, raised } of machine.findings) {
    const tone = verdictTone(verdict);
    if (list !== "raised" || (tone !== "bad" && tone !== "good")) continue;
    if (!runs.has(raised)) runs.set(raised, { revision, bad: 0, good: 0 });
    runs.get(raised)[tone]++;
  }
  const most = extent([...runs.values()].flatMap(({ bad, good }) => [bad, good]))[1];
  const height = (count) => count && Math.max(2, (48 * count) / most);
  const share = 100 / machine.replayed;
  const bars = [...runs].map(([raised, { revision, bad, good }]) => {
    const bar = (tone, y, size) => svg("rect", { class: tone, y, height: size,
      x: `${(raised + 0.1) * share}%`, width: `${Math.max(0.8 * share, 0.15)}%` });
    return svg("g", { onclick: () => search(`raised:${revision};`) },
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

function olderOpen(page) {
  const count = page.machines.reduce((sum, machine) => sum + machine.older, 0);
  return count > 0 && html("p", { class: "small faint overview" },
    `${countText(count, "older finding")} still open; --all lists every one.`);
}

// The totals of one machine fit above its regressions. Those of a few come after them, and those of
// many after all findings.
function reportLayout(page, lists, search) {
  const found = findingLists(page, lists);
  const overviews = page.machines.map((machine) => machineBlock(machine, page, div("overview",
    page.kind === "replay" ? findingsByRun(machine, search) : totalCards(machine))));
  const urgent = [found.failed, found.regressed, found.environment];
  const several = page.machines.length > 1;
  const many = page.machines.length > FEW_MACHINES;
  return [
    scoreCards(page.score),
    !several && overviews, urgent, several && !many && overviews,
    found.suspect, found.open, olderOpen(page), found.improved, found.fixed, found.missing,
    found.new, found.triaged, many && overviews, found.unchanged,
    page.kind !== "compare" && allTests(page, lists, "All tests"),
    notes(page.machines.flatMap(
      ({ name, notes }) => notes.map((note) => (several ? `${name}: ${note}` : note)))),
  ];
}

function historyLayout(page, lists) {
  const node = allTests(page, lists, "Series");
  for (const row of node.querySelectorAll(`.item:nth-child(-n + ${OPEN_CHARTS})`)) row.open = true;
  return node;
}

function trendLayout(page, lists) {
  const changes = ({ metric, main }) => {
    const found = [...main.findings].reverse();
    return found.length > 0 &&
      addList(lists, `Changes of ${metric}`, found, findingView(found, page), FIRST_ROWS);
  };
  return page.machines.map((machine) => machineBlock(
    machine, page, machine.totals.map((total) => [trendPanel(total), changes(total)]),
    machine.totals.length === 0 && html("p", {}, "No test has passed with a value.")));
}
