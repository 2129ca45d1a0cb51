// Totals: small cards on a report, and the panel that a card opens and a trend is made of.

function moversTable(title, movers, track) {
  if (!movers?.length) return null;
  const rows = movers.map(([test, before, after]) => {
    const figures = { before, after, change: relativeChange(before, after) };
    const worse = (after > before) !== track.higher;
    return html("tr", {},
      html("td", { class: `number ${worse ? "bad" : "good"}` }, changeText(figures, track.unit)),
      html("td", { class: "number faint wide" }, levelsText(before, after, track.unit)),
      html("td", { class: "grow" }, nameNode(test)));
  });
  return div("movers", html("h3", {}, title), html("table", {}, html("tbody", {}, rows)));
}

// A move has a colour only where the detector has raised it.
function totalVerdict(total) {
  return total.main.findings.find((finding) => finding.list === "raised")?.verdict;
}

function totalKind(total) {
  return total.supplied ? "from the harness" : total.geomean ? "geometric mean" : "sum";
}

// `noise` is the usual move between two runs, where that is what the total is set against.
function totalFacts(total, noise) {
  const { unit } = total.main;
  return div("small faint", dotted(
    total.sum && (total.supplied ? "" : "sum ") + levelsText(total.before, total.after, unit) +
      (total.geomean && total.before
        ? ` (${percentText(relativeChange(total.before, total.after))})` : ""),
    total.tests > 0 && countText(total.tests, "test"),
    noise > 0 && `noise ±${percentText(noise).replace("+", "")}`,
    total.main.higher && "higher is better"));
}

function totalFigure({ change, main }, classes) {
  const text = percentText(change) || valueText(main.summary.latest, main.unit);
  return span(`figure ${classes}`, text);
}

function totalHead(total) {
  const verdict = totalVerdict(total);
  const quiet = total.noise > 0 && Math.abs(total.change ?? Infinity) <= 2 * total.noise;
  const label = verdict ?? (quiet && "likely noise");
  return div("total-head",
    div("", html("h3", {}, total.metric, " ", span("small faint part", totalKind(total))),
        totalFigure(total, verdict ? verdictTone(verdict) : "plain"),
        label && span(`badge ${verdictTone(verdict)}`, label)),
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
    [totalHead(total), totalFacts(total, total.noise)], () => toggle(cards[i], total),
    { class: "card total", "aria-expanded": "false" }));
  return cards.length > 0 && [div("totals", cards), panel];
}

function otherMoves({ machine, moves, steps }) {
  const rows = (moves ?? []).map(([run, change]) => html("tr", {},
    html("td", { class: "number" }, html("b", {}, percentText(change))),
    html("td", { class: "number faint" }, `at ${machine.runs[run][0]}`),
    html("td", { class: "grow" },
         moverList(steps[run].map(([test, move]) => [machine.movers[test], move])))));
  return rows.length > 0 && div("movers",
    html("h3", {}, "Large moves that were not raised as changes of the whole suite"),
    html("table", {}, html("tbody", {}, rows)));
}

function trendPanel(total) {
  const { machine, main } = total;
  const baseline = machine.runs[machine.baseline ?? 0][0];
  return html("section", { class: "card trend" },
    div("trend-head", html("h2", {}, total.metric), totalFigure(total, ""),
      div("", totalKind(total), machine.runs.length > 1 && `, since ${baseline}`,
          totalFacts(total, null))),
    div("detail", totalChart(total),
        moversTable(`Tests that moved most since ${baseline}`, total.movers, main),
        otherMoves(total)));
}
