// How findings and tests look in a List.

const MOVERS_NAMED = 3;

// From [test, change] pairs.
function moverList(movers) {
  return dotted(...movers.map(([test, change]) =>
    html("span", { title: test }, nameNode(test).lastChild,
         ` ${percentText(change) || "from zero"}`)));
}

function seriesTitle({ test, metric, machine, verdict }, page, withVerdict) {
  const ofTest = verdict === "failed" || verdict === "fixed";
  const usual = metric === "execution_time" && test !== "(total)" && page.kind !== "history";
  return div("title", nameNode(test),
    metric && !ofTest && !usual && span("badge faint", metric),
    page.machines.length > 1 && span("badge", machine.name),
    withVerdict && span(`badge ${verdictTone(verdict)}`, verdict));
}

function rangeNode({ range, url }) {
  const link = { href: url, target: "_blank", rel: "noreferrer", title: "Show the commits" };
  return url ? html("a", link, range) : range;
}

function changeCell(finding) {
  const change = changeText(finding, finding.unit) || finding.verdict;
  return [div(`change ${verdictTone(finding.verdict)}`, change),
          div("small faint", intervalText(finding))];
}

function findingFacts(finding, page) {
  const comparing = page.kind === "compare";
  const late = page.kind !== "report" || finding.list === "open";
  // Else a finding would puzzle on a night when no binary changed.
  const held = finding.machine.runs.length - finding.start;
  return div("small faint", dotted(
    levelsText(finding.before, finding.after, finding.unit),
    !comparing && !(late && finding.range === finding.revision) && rangeNode(finding),
    !comparing && late && `raised at ${finding.revision}`,
    finding.binary,
    !late && held > 1 && `for ${held} runs`,
    !isExact(finding) &&
      (comparing ? probabilityText("q", finding.q) : confidenceText(finding.confidence)),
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
  const { track, machine, countBefore, countAfter } = finding;
  const samples = countBefore > 0 &&
    `${countText(countBefore, "sample")} before, ${countAfter} after`;
  const drawn = track && finding.start >= track.first;
  return [
    drawn && new Chart(track, finding).node,
    track && !drawn && html("p", { class: "faint" },
      "This change is older than the runs on this page; lnt-analyze history draws it."),
    moversTable("Tests behind it", finding.movers, track),
    html("p", { class: "small faint" }, dotted(
      samples, !isExact(finding) && probabilityText("Mann-Whitney p", finding.p),
      drawn && permalink(finding))),
    page.kind === "report" && !machine.trial && nextCommands(finding),
  ];
}

function groupHeading(members) {
  const [low, high] = extent(members.map((finding) => finding.change)).map(percentText);
  return dotted(html("b", {}, `${members.length.toLocaleString("en")} moved together`),
                rangeNode(members[0]), low === high ? low : `${low} to ${high}`);
}

function findingView(findings, page) {
  const reach = intervalReach(findings);
  const mixed = findings.some((finding) => finding.list !== "raised");
  return {
    classes: "findings",
    columns: [
      { title: "Change", classes: "lead number", cell: changeCell, sortBy: (f) => f.change },
      { title: findings.some((f) => f.change !== null) && "95% interval", classes: "wide",
        cell: (f) => intervalBar(f, reach) },
      { title: "Test", classes: "main", sortBy: (f) => f.test, cell: (f) => [
        seriesTitle(f, page, mixed),
        findingFacts(f, page),
        f.movers?.length > 0 && div("small", moverList(f.movers.slice(0, MOVERS_NAMED).map(
          ([test, before, after]) => [test, relativeChange(before, after)])))] },
      { title: page.kind === "compare" ? "Old and new samples" : "Course", classes: "picture",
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
    span(`badge ${verdictTone(finding.verdict)}`, finding.verdict),
    [html("b", {}, changeText(finding, finding.unit)), " ", span("faint", intervalText(finding))],
    levelsText(finding.before, finding.after, finding.unit),
    rangeNode(finding),
    span("faint", dotted(finding.series < 0 && "the whole suite", `raised at ${finding.revision}`,
                         finding.binary, finding.remarks)),
  ];
  const rows = findings.sort((a, b) => b.start - a.start).map(
    (finding) => html("tr", {}, cells(finding).map((cell) => html("td", {}, cell))));
  return rows.length > 0 && div("past", html("table", {}, html("tbody", {}, rows)));
}

function trackView(page) {
  const figure = (title, key, classes, text) => ({
    title, classes: `number ${classes}`, sortBy: (track) => track.summary[key],
    cell: (track) => text(track.summary[key], track.unit),
  });
  return {
    classes: "tracks",
    columns: [
      { title: "Test", classes: "main", sortBy: (track) => track.test,
        cell: (track) => seriesTitle(track, page, false) },
      figure("Latest", "latest", "lead", valueText),
      figure("Last move", "step", "wide faint", percentText),
      figure("First to last", "overall", "wide faint", percentText),
      { title: "Course", classes: "picture", cell: (track) => sparkline(track) },
    ],
    detail: (track) => [new Chart(track).node, findingsTable(track.marks),
                        html("p", { class: "small" }, permalink(track))],
    words: (track) => `${track.test} ${track.metric} ${track.machine.name}`,
  };
}
