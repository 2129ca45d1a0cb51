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

function incidentView(page) {
  return {
    classes: "incident",
    cells: incidentHeading,
    detail: (incident) => [
      machineTable(incident, page),
      html("p", { class: "small" }, permalink("Link to this incident")),
      incidentCommands(incident, page)],
    address: ({ id }) => rowAddress({ id }),
  };
}
