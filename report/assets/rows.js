// How findings and tests look in a List.

const MOVERS_NAMED = 3;

// From [test, change] pairs.
function moverList(movers) {
  return dotted(...movers.map(([test, change]) =>
    html("span", { title: test }, nameNode(test).lastChild, ` ${change}`)));
}

function seriesTitle({ test, machine, verdict, tone }, metric, page, withVerdict) {
  return div("title", nameNode(test),
    metric && span("badge faint", metric),
    page.machines.length > 1 && span("badge", machine.name),
    withVerdict && span(`badge ${tone}`, verdict));
}

function rangeNode({ range, url }) {
  const link = { href: url, target: "_blank", rel: "noreferrer", title: "Show the commits" };
  return url ? html("a", link, range) : range;
}

function changeCell({ changeText, verdict, tone, interval }) {
  return [div(`change ${tone}`, changeText || verdict), div("small faint", interval)];
}

function findingFacts(finding, page) {
  const comparing = page.kind === "compare";
  const late = page.kind !== "report" || finding.list === "open";
  return div("small faint", dotted(
    finding.levels,
    !comparing && !(late && finding.range === finding.revision) && rangeNode(finding),
    !comparing && late && `raised at ${finding.revision}`,
    finding.binary,
    !late && finding.held,
    finding.certainty,
    finding.remarks && span("remarks", finding.remarks)));
}

function shellWord(word) {
  return /^[\w@%+:,./][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

// A name with a backslash may be shown otherwise than it is typed, so it gets no commands. Only
// bisect can do without the store that has this run as its newest.
function nextCommands({ machine, test, metric, verdict, list, lastGood, since }) {
  if (test === "(total)" || /\\/.test(test + metric + machine.name + lastGood + since)) return null;
  const where = `--machine ${shellWord(machine.name)}`;
  const what = `${test.startsWith("-") ? "-- " : ""}${shellWord(test)}`;
  const series = `${where} --metric ${shellWord(metric ?? "")} ${what}`;
  const stands = verdict === "regressed" && list !== "triaged";
  const commands = [
    stands && lastGood && ["Find the commit",
      `bisect --good ${shellWord(lastGood)} --bad ${shellWord(since)} ` +
      `--build "\${BUILD:?}" --exec "\${MEASURE:?}" ${series}`,
      "Set BUILD to a command that builds {revision} and prints the binary's path, and MEASURE " +
      "to one that prints a value of {binary}."],
    stands && machine.current && ["Accept it", `triage accept ${series}`],
    verdict === "suspect" && machine.current && ["What would settle it", `rerun ${where}`],
  ].filter(Boolean);
  return commands.length > 0 && div("commands", commands.map(([purpose, words, help]) => [
    span("faint", purpose),
    div("", html("code", {}, `lnt-analyze ${words}`), help && div("faint", help))]));
}

function permalink(item) {
  return html("a", { class: "permalink", href: addressOf(item) }, "Link to this chart");
}

function findingDetail(finding, page) {
  const { track, machine } = finding;
  const drawn = track && finding.start >= track.first;
  return [
    drawn && new Chart(track, finding).node,
    track && !drawn && html("p", { class: "faint" },
      "This change is older than the runs on this page; lnt-analyze history draws it."),
    moversTable("Tests behind it", finding.movers),
    html("p", { class: "small faint" }, dotted(finding.evidence, drawn && permalink(finding))),
    page.kind === "report" && !machine.trial && nextCommands(finding),
  ];
}

function groupHeading(members) {
  const [low, high] = extent(members.map((finding) => finding.change)).map(
    (change) => members.find((finding) => finding.change === change)?.changeText);
  return dotted(html("b", {}, `${members.length.toLocaleString("en")} moved together`),
                rangeNode(members[0]), low === high ? low : `${low} to ${high}`);
}

function findingView(findings, page) {
  const reach = intervalReach(findings);
  const mixed = findings.some((finding) => finding.list !== finding.verdict);
  return {
    classes: "findings",
    columns: [
      { title: "Change", classes: "lead number", cell: changeCell, sortBy: (f) => f.change },
      { title: findings.some((f) => f.change !== null) && "95% interval", classes: "wide",
        cell: (f) => intervalBar(f, reach) },
      { title: "Test", classes: "main", sortBy: (f) => f.test, cell: (f) => [
        seriesTitle(f, f.shownMetric, page, mixed),
        findingFacts(f, page),
        f.movers?.length > 0 && div("small", moverList(f.movers.slice(0, MOVERS_NAMED)))] },
      { title: page.kind === "compare" ? "Old and new samples" : "History", classes: "picture",
        cell: (f) => sparkline(f.track, f), sortBy: page.kind !== "compare" && ((f) => f.start) },
    ],
    detail: (finding) => findingDetail(finding, page),
    words: (f) => `${f.test} ${f.metric} ${f.machine.name} ${f.verdict} ${f.range} ${f.remarks} ` +
                  `raised:${f.revision};`,
    group: groupHeading,
  };
}

function findingsTable(findings) {
  const cells = (finding) => [
    span(`badge ${finding.tone}`, finding.verdict),
    [html("b", {}, finding.changeText), " ", span("faint", finding.interval)],
    finding.levels,
    rangeNode(finding),
    span("faint", dotted(finding.series < 0 && "the whole suite", `raised at ${finding.revision}`,
                         finding.binary, finding.remarks)),
  ];
  const rows = [...findings].sort((a, b) => b.start - a.start).map(
    (finding) => html("tr", {}, cells(finding).map((cell) => html("td", {}, cell))));
  return rows.length > 0 && div("past", html("table", {}, html("tbody", {}, rows)));
}

function trackView(page) {
  const newest = (track) => track.points.findLast((point) => point.value !== null)?.value ?? null;
  const percent = (title, key) => ({
    title, classes: "number wide faint", cell: (track) => track[key],
    sortBy: (track) => (track[key] ? parseFloat(track[key]) : null),
  });
  const named = ({ test, metric }) =>
    metric !== "execution_time" || test === "(total)" || page.kind === "history";
  return {
    classes: "tracks",
    columns: [
      { title: "Test", classes: "main", sortBy: (track) => track.test,
        cell: (track) => seriesTitle(track, named(track) && track.metric, page, false) },
      { title: "Latest", classes: "number lead", cell: (track) => track.latest, sortBy: newest },
      percent("Last move", "step"),
      percent("First to last", "overall"),
      { title: "History", classes: "picture", cell: (track) => sparkline(track) },
    ],
    detail: (track) => [new Chart(track).node, findingsTable(track.marks),
                        html("p", { class: "small" }, permalink(track))],
    words: (track) => `${track.test} ${track.metric} ${track.machine.name}`,
  };
}
