// The heading of an incident in a List, and what it opens to.

function effectsNode({ effects }) {
  return effects && div("small effects", effects);
}

function incidentHeading(incident) {
  const { id, counts, cause } = incident;
  return div("main",
    div("", dotted(html("b", { class: "range" }, rangeNode(incident)), counts, span("faint", id))),
    cause && div("remarks", cause),
    effectsNode(incident));
}

// Each test on each machine. A report on one machine has no such table.
function machineTable({ rows }, { tableMachines }) {
  const head = html("tr", {}, ["Test", ...tableMachines].map((name) => html("th", {}, name)));
  return rows.length > 0 && div("by-machine", foldedTable(head, rows.map(([test, metric, states]) =>
    html("tr", {},
      html("td", {}, div("title", nameNode(test), metric && span("badge faint", metric))),
      states.map(([text, tone], i) =>
        html("td", { class: tone, "data-machine": tableMachines[i] }, text))))));
}

// The worst finding of each of the first series, so that one test on many machines hides no other.
function worstSeries(findings, count) {
  const worst = new Map();
  for (const finding of findings) {
    const series = JSON.stringify([finding.test, finding.metric]);
    if (worst.size < count && !worst.has(series)) worst.set(series, finding);
  }
  return [...worst.values()];
}

// Whether a finding is why its incident is under its heading, or has just joined an open one.
function isNews({ earlier, list, verdict }) {
  return !earlier && (list === verdict || list === "open");
}

function incidentView(page) {
  return {
    classes: "incident",
    cells: incidentHeading,
    detail: (incident) => [
      machineTable(incident, page),
      html("p", { class: "small" }, permalink("Link to this incident")),
      incidentCommands(incident, page)],
    choose: (members, count) => new Set(
      [...worstSeries(members, count), ...worstSeries(members.filter(isNews), count)]),
    address: ({ id }) => rowAddress({ id }),
  };
}
