// Lays out each kind of page. Each layout appends the Lists that it makes to `lists`.

const FIRST_ROWS = 10;
const FIRST_TESTS = 25;
const OPEN_CHARTS = 6;

function addList(lists, ...settings) {
  lists.push(new List(...settings));
  return lists.at(-1).node;
}

// Findings in the order of their urgency: what is new and bad, what is still open, then the rest.
function findingLists(machine, page, lists) {
  const list = (title, keep) => {
    const findings = machine.findings.filter(keep);
    return findings.length > 0 &&
      addList(lists, title, findings, findingView(findings, page), FIRST_ROWS);
  };
  const raised = ([verdict, title]) =>
    list(title, (finding) => finding.list === "raised" && finding.verdict === verdict);
  const headings = Object.entries(page.headings);
  const calm = headings.findIndex(([verdict]) => verdict === "improved");
  return [
    headings.slice(0, calm).map(raised),
    list("Still open", (finding) => finding.list === "open"),
    machine.older > 0 && html("p", { class: "small faint" },
      `${countText(machine.older, "older finding")} still open; --all lists every one.`),
    headings.slice(calm).map(raised),
    list("Accepted or muted", (finding) => finding.list === "triaged"),
  ];
}

function machineHead(machine, page) {
  if (page.machines.length === 1) return null;
  return (machine.node = div("machine",
    html("h2", {}, machine.name, machine.headline && span(machine.tone, machine.headline)),
    html("p", { class: "faint" }, dotted(...machine.facts))));
}

function notes(lines) {
  return lines.length > 0 && html("ul", { class: "notes faint" }, lines.map((n) => html("li", {}, n)));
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
  const height = (count) => 48 * Math.sqrt(count / most);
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
         span("small faint", "worse above the line, better below; click a bar to list them")),
    svg("svg", { height: 100 }, svg("line", { class: "axis", x2: "100%", y1: 50, y2: 50 }), bars));
}

function scoreCards(score) {
  return score && div("totals score", Object.entries(score).map(([label, count]) =>
    div("card total", span("figure", count.toLocaleString("en")), span("faint", label))));
}

function reportLayout(page, lists, search) {
  return [
    scoreCards(page.score),
    page.machines.map((machine) => [
      machineHead(machine, page),
      div("overview", page.kind === "replay" ? findingsByRun(machine, search) : totalCards(machine)),
      findingLists(machine, page, lists),
      notes(machine.notes),
    ]),
    page.kind !== "compare" && allTests(page, lists, "All tests"),
  ];
}

function historyLayout(page, lists) {
  const node = allTests(page, lists, "Series");
  for (const row of node.querySelectorAll(`details:nth-child(-n + ${OPEN_CHARTS})`)) row.open = true;
  return [node, page.machines.map((machine) => notes(machine.notes))];
}

function trendLayout(page, lists) {
  return page.machines.map((machine) => [
    machineHead(machine, page),
    machine.totals.map((total) => {
      const moves = [...total.main.findings].reverse();
      return [div("overview", trendPanel(total)), moves.length > 0 &&
        addList(lists, `Changes of ${total.metric}`, moves, findingView(moves, page), FIRST_ROWS)];
    }),
    notes(machine.notes),
  ]);
}
