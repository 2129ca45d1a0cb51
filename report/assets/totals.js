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

// The chart of a total, with a switch between its geometric mean and its sum.
function totalChart(total) {
  const holder = div("");
  const kinds = [["Geometric mean", total.geomean], ["Sum", total.sum]].filter(([, t]) => t);
  const choose = (chosen) => {
    switches.forEach((node, i) => node.setAttribute("aria-pressed", kinds[i][1] === chosen));
    setChildren(holder, new Chart(chosen).node);
  };
  const switches = kinds.map(([label, track]) => button(label, () => choose(track)));
  choose(total.main);
  return [kinds.length > 1 && div("controls switch", switches), holder];
}

function totalCards(machine, page) {
  const panel = html("div", { class: "card detail", hidden: true });
  const toggle = (card, total) => {
    const opening = card.getAttribute("aria-expanded") !== "true";
    for (const other of cards) other.setAttribute("aria-expanded", opening && other === card);
    panel.hidden = !opening;
    setChildren(panel, opening && [
      total.main.points.length > 2 && totalChart(total),
      moversTable("Tests that moved it most", total.movers) ??
        (!total.supplied && html("p", { class: "faint" }, "No test moved it.")),
    ]);
  };
  const cards = machine.totals.map((total, i) => button(
    [totalHead(total, page), div("small faint", total.facts)], () => toggle(cards[i], total),
    { class: "card total", "aria-expanded": "false" }));
  return cards.length > 0 && [div("totals", cards), panel];
}

function otherMoves({ machine, moves, steps }) {
  const rows = moves.map(([run, , change]) => html("tr", {},
    html("td", { class: "number" }, html("b", {}, change)),
    html("td", { class: "number faint" }, `at ${machine.runs[run][0]}`),
    html("td", { class: "grow" },
         moverList(steps[run].map(([test, move]) => [machine.movers[test], move])))));
  return rows.length > 0 && div("movers",
    html("h3", {}, "Large moves that were not raised as changes of the whole suite"),
    html("table", {}, html("tbody", {}, rows)));
}

function trendPanel(total) {
  const { machine } = total;
  const baseline = machine.runs[machine.baseline ?? 0][0];
  return html("section", { class: "card trend" },
    div("trend-head", html("h2", {}, total.metric),
      span(`figure ${total.tone}`, total.figure),
      total.label && span("badge faint", total.label),
      div("", total.kind, machine.runs.length > 1 && `, since ${baseline}`,
          div("small faint", total.facts))),
    div("detail", totalChart(total),
        moversTable(`Tests that moved most since ${baseline}`, total.movers),
        total.noMovers && html("p", { class: "faint" }, total.noMovers),
        otherMoves(total)));
}
