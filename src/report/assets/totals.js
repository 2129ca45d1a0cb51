// Totals: small cards on a report, and the panel that a card opens and a trend is made of.

function moversTable(title, movers, track) {
  if (!movers?.length) return null;
  const rows = movers.map(([test, before, after]) => {
    const figures = { before, after, change: relativeChange(before, after) };
    const worse = after > before !== track.higher;
    return html("tr", {},
      html("td", { class: `number ${worse ? "bad" : "good"}` }, changeText(figures, track.unit)),
      html("td", { class: "grow" }, nameNode(test)),
      html("td", { class: "number faint" }, levelsText(before, after, track.unit)));
  });
  return div("movers", html("h3", {}, title), html("table", {}, html("tbody", {}, rows)));
}

// A move has a colour only where the detector has raised it.
function totalTone(total) {
  const raised = total.main.findings.find((finding) => finding.list === "raised");
  return raised ? verdictTone(raised.verdict) : "";
}

function totalKind(total) {
  return total.supplied ? "from the harness" : total.geomean ? "geometric mean" : "sum";
}

function totalFacts(total) {
  const { unit, noise } = total.main;
  return div("small faint", dotted(
    total.sum && (total.supplied ? "" : "sum ") + levelsText(total.before, total.after, unit) +
      (total.geomean && total.before ? ` (${percentText(total.after / total.before - 1)})` : ""),
    total.tests > 0 && countText(total.tests, "test"),
    noise > 0 && `noise ±${percentText(noise).replace("+", "")}`,
    total.main.higher && "higher is better"));
}

function totalHead(total) {
  const figure = percentText(total.change) || valueText(total.main.summary.latest, total.main.unit);
  return div("total-head",
    div("", html("h3", {}, total.metric), span(`figure ${totalTone(total)}`, figure),
        span("small faint", totalKind(total))),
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

function totalCards(machine) {
  const panel = html("div", { class: "card detail", hidden: true });
  const toggle = (card, total) => {
    const opening = card.getAttribute("aria-expanded") !== "true";
    for (const other of cards) other.setAttribute("aria-expanded", opening && other === card);
    panel.hidden = !opening;
    setChildren(panel, opening && [
      total.main.points.length > 2 && totalChart(total),
      moversTable("Tests that moved it most", total.movers, total.main) ??
        (!total.supplied && html("p", { class: "faint" }, "No test moved it.")),
    ]);
  };
  const cards = machine.totals.map((total, i) => button(
    [totalHead(total), totalFacts(total)], () => toggle(cards[i], total),
    { class: "card total", "aria-expanded": "false" }));
  return cards.length > 0 && [div("totals", cards), panel];
}

function trendPanel(total) {
  const { machine, main } = total;
  const baseline = machine.runs[machine.baseline ?? 0][0];
  return html("section", { class: "card trend" },
    div("trend-head", html("h2", {}, total.metric),
      span("figure", percentText(total.change)),
      span("faint", `${totalKind(total)}, since ${baseline}`), totalFacts(total)),
    div("detail", totalChart(total),
        moversTable(`Tests that moved most since ${baseline}`, total.movers, main)));
}
