// Totals: small cards on a report, and the panel that a card opens and a trend is made of.

function moversTable(title, movers) {
  if (!movers?.length) return null;
  const rows = movers.map(([test, change, levels, tone]) => html("tr", {},
    html("td", { class: `number ${tone}` }, change),
    html("td", { class: "number faint wide" }, levels),
    html("td", { class: "grow" }, nameNode(test))));
  return div("movers", html("h3", {}, title), html("table", {}, html("tbody", {}, rows)));
}

function totalHead(total, page) {
  const tone = page.verdicts[total.verdict]?.[1];
  const label = total.verdict ?? total.label;
  return div("total-head",
    div("", html("h3", {}, total.metric, " ", span("small faint part", total.kind)),
        span(`figure ${tone ?? "plain"}`, total.figure),
        label && span(`badge ${tone ?? "faint"}`, label)),
    total.main.points.length > 2 && sparkline(total.main));
}

function totalAddress(total, track) {
  const of = total.supplied ? "harness" : track === total.geomean ? "geomean" : "sum";
  return rowAddress({ machine: total.machine.name, total: total.metric, of });
}

// The chart of a total, with a switch between its geometric mean and its sum.
class TotalChart {
  constructor(total, chosen) {
    const kinds = [["Geometric mean", total.geomean], ["Sum", total.sum]].filter(([, t]) => t);
    this.total = total;
    this.switches = new Map(kinds.map(([label, track]) =>
      [track, button(label, () => announce(this.choose(track), "zoomed"))]));
    this.holder = div("");
    this.node = div("", kinds.length > 1 && div("controls switch", [...this.switches.values()]),
                    this.holder, html("p", { class: "small" }, permalink("Link to this chart")));
    this.choose(chosen);
  }

  // Returns its element.
  choose(chosen) {
    for (const [track, node] of this.switches) node.setAttribute("aria-pressed", track === chosen);
    this.node.dataset.row = totalAddress(this.total, chosen);
    setChildren(this.holder, new Chart(chosen).node);
    return this.node;
  }
}

// Lets the page's address name each chart of a total. `open` shows one, and returns its element.
function addPanels(total, page, open) {
  for (const track of [total.geomean, total.sum])
    if (track) page.panels.set(totalAddress(total, track), () => open(track));
}

function totalCards(machine, page) {
  const panel = html("div", { class: "card detail", hidden: true });
  const expand = (card) => {
    for (const other of cards) other.setAttribute("aria-expanded", other === card);
    panel.hidden = !card;
  };
  const open = (card, total, track) => {
    const chart = total.main.points.length > 2 && new TotalChart(total, track).node;
    expand(card);
    panel.dataset.row = totalAddress(total, track);
    setChildren(panel, chart, moversTable("Tests that moved it most", total.movers) ??
      (!total.supplied && html("p", { class: "faint" }, "No test moved it.")));
    return chart || panel;
  };
  const toggle = (card, total) => {
    if (card.getAttribute("aria-expanded") !== "true")
      return announce(open(card, total, total.main), "opened");
    expand(null);
    announce(panel, "closed");
  };
  const cards = machine.totals.map((total) => {
    const card = button([totalHead(total, page), div("small faint", total.facts)],
                        () => toggle(card, total), { class: "card total", "aria-expanded": "false" });
    addPanels(total, page, (track) => open(card, total, track));
    return card;
  });
  return cards.length > 0 && [div("totals", cards), panel];
}

function otherMoves({ machine, moves, steps }) {
  const rows = moves.map(([run, , change]) => html("tr", {},
    html("td", { class: "number" }, html("b", {}, change)),
    html("td", { class: "number faint" }, `at ${machine.runs[run][0]}`),
    html("td", { class: "grow" },
         moverList(steps[run].map(([test, move]) => [machine.movers[test], move])))));
  return rows.length > 0 && div("movers moves",
    html("h3", {}, "Large moves that were not raised as changes of the whole suite"),
    html("table", {}, html("tbody", {}, rows)));
}

function trendPanel(total, page) {
  const { machine } = total;
  const chart = new TotalChart(total, total.main);
  addPanels(total, page, (track) => chart.choose(track));
  const baseline = machine.runs[machine.baseline ?? 0][0];
  return html("section", { class: "card trend" },
    div("trend-head", html("h2", {}, total.metric),
      span(`figure ${total.tone}`, total.figure),
      total.label && span("badge faint", total.label),
      div("", total.kind, machine.runs.length > 1 && `, since ${baseline}`,
          div("small faint", total.facts))),
    div("detail", chart.node,
        moversTable(`Tests that moved most since ${baseline}`, total.movers),
        total.noMovers && html("p", { class: "faint" }, total.noMovers),
        otherMoves(total)));
}
