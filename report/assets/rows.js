// How findings and tests look in a List.

const MOVERS_NAMED = 3;

// From [test, change] pairs.
function moverList(movers) {
  return dotted(...movers.map(([test, change]) =>
    html("span", { class: "part", title: test }, nameNode(test).lastChild, ` ${change}`)));
}

function seriesTitle({ test, machine }, metric, page, ...badges) {
  return div("title", nameNode(test),
    metric && span("badge faint", metric),
    page.machines.length > 1 && span("badge", machine.name),
    badges);
}

// A row says what the heading of its list does not.
function findingBadges({ list, verdict, tone, earlier }, page) {
  return [verdict !== (list === "open" ? "regressed" : list) && span(`badge ${tone}`, verdict),
          earlier && list in page.verdicts && span("badge faint", page.openHeading.toLowerCase()),
          !earlier && list === "open" && span("badge", "new")];
}

function outsideLink(href, text, title) {
  return html("a", { href, target: "_blank", rel: "noreferrer", title }, text);
}

function rangeNode({ range, url }) {
  return url ? outsideLink(url, range, "Show the commits") : range;
}

function changeCell({ changeText, verdict, tone, interval }) {
  return [div(`change ${tone}`, changeText || verdict), div("small faint", interval)];
}

// The address that was given with a decision becomes a link.
function remarksNode({ remarks, decisionUrl }) {
  const cut = decisionUrl ? remarks.lastIndexOf(decisionUrl) : -1;
  return remarks && span("remarks", cut < 0 ? remarks : [
    remarks.slice(0, cut), outsideLink(decisionUrl, decisionUrl),
    remarks.slice(cut + decisionUrl.length)]);
}

function findingFacts(finding, page) {
  const comparing = page.kind === "compare";
  const late = page.kind !== "report" || finding.earlier;
  return div("small faint", dotted(
    finding.levels,
    !comparing && !(late && finding.range === finding.revision) && rangeNode(finding),
    !comparing && late && `raised at ${finding.revision}`,
    finding.binary,
    !late && finding.held,
    finding.certainty,
    remarksNode(finding)));
}

function findingDetail(finding, page) {
  const { track } = finding;
  const drawn = track && finding.start >= track.first;
  return [
    drawn && new Chart(track, finding).node,
    track && !drawn && html("p", { class: "faint" },
      "This change is older than the runs on this page; lnt-analyze history draws it."),
    moversTable("Tests behind it", finding.movers),
    finding.incident?.members[0] === finding && !finding.group && [
      machineTable(finding.incident, page), effectsNode(finding.incident)],
    html("p", { class: "small faint" },
         dotted(finding.id, finding.evidence, permalink(drawn ? "Link to this chart" : "Link to this row"))),
    findingCommands(finding, page),
  ];
}

// A change from zero has no ratio, and is larger than any.
function sizeOfChange({ change, changeText }) {
  return change !== null ? Math.abs(change) : changeText ? Infinity : null;
}

// A verdict is found by its heading too, as "regressed" is by "regression".
function findingWords(finding, page) {
  const { id, test, metric, machine, verdict, range, binary, remarks, revision } = finding;
  return [id, test, metric, machine.name, verdict, page.verdicts[verdict][0], range, binary, remarks,
          finding.incident?.id, finding.incident?.range, finding.incident?.cause,
          finding.earlier && page.openHeading,
          `raised:${revision};`].filter(Boolean).join(" ");
}

function findingView(findings, page) {
  const reach = intervalReach(findings);
  return {
    classes: "findings",
    columns: [
      { title: "Change", classes: "lead number", cell: changeCell, sortBy: sizeOfChange },
      { title: findings.some((f) => f.change !== null) && "95% interval", classes: "wide",
        cell: (f) => intervalBar(f, reach) },
      { title: "Test", classes: "main", sortBy: (f) => f.test, cell: (f) => [
        seriesTitle(f, f.shownMetric, page, findingBadges(f, page)),
        findingFacts(f, page),
        f.movers?.length > 0 && div("small", moverList(f.movers.slice(0, MOVERS_NAMED)))] },
      { title: page.kind === "compare" ? "Old and new samples" : "History", classes: "picture",
        cell: (f) => sparkline(f.track, f), sortBy: page.kind !== "compare" && ((f) => f.start) },
    ],
    detail: (finding) => findingDetail(finding, page),
    words: (finding) => findingWords(finding, page),
    address: ({ id }) => rowAddress({ id }),
    group: incidentView(page),
  };
}

function findingsTable(findings) {
  const cells = (finding) => [
    span(`badge ${finding.tone}`, finding.verdict),
    [html("b", {}, finding.changeText), " ", span("faint", finding.interval)],
    finding.levels,
    rangeNode(finding),
    span("faint", dotted(finding.series < 0 && "the whole suite", `raised at ${finding.revision}`,
                         finding.binary, remarksNode(finding))),
  ];
  const rows = [...findings].sort((a, b) => b.start - a.start).map(
    (finding) => html("tr", {}, cells(finding).map((cell) => html("td", {}, cell))));
  return rows.length > 0 && div("past", foldedTable(null, rows));
}

function trackView(page) {
  const latest = ({ latest: text, lastMeasured }) => (lastMeasured
    ? [div(text === "failed" ? "bad" : "faint", text), div("small faint", `last ${lastMeasured}`)] : text);
  const percent = (title, key) => ({
    title, classes: "number wide faint", cell: (track) => track[key],
    sortBy: (track) => (track[key] ? Math.abs(parseFloat(track[key])) : null),
  });
  const named = ({ test, metric }) =>
    metric !== "execution_time" || test === "(total)" || page.kind === "history";
  return {
    classes: "tracks",
    columns: [
      { title: "Test", classes: "main", sortBy: (track) => track.test,
        cell: (track) => seriesTitle(track, named(track) && track.metric, page) },
      { title: "Latest", classes: "number lead", cell: latest,
        sortBy: (track) => track.points.at(-1).value },
      percent("Last move", "step"),
      percent("First to last", "overall"),
      { title: "History", classes: "picture", cell: (track) => sparkline(track) },
    ],
    detail: (track) => [new Chart(track).node, findingsTable(track.marks),
                        html("p", { class: "small" }, permalink("Link to this chart"))],
    words: (track) => `${track.test} ${track.metric} ${track.machine.name}` +
                      (track.lastMeasured ? ` ${track.latest}` : ""),
    address: seriesAddress,
  };
}
