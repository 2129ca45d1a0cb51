// Puts the page in place of its plain-text form, and connects the search box and the address.

function pageHeader(page, searchBox) {
  const [only] = page.machines.length === 1 ? page.machines : [];
  const chip = (machine) => button(
    [html("b", {}, machine.name), machine.headline && span(machine.tone, machine.headline)],
    () => machine.node.scrollIntoView(), { class: "chip" });
  return html("header", {},
    div("bar", span("brand", "lnt-analyze ", html("b", {}, page.kind)), searchBox),
    html("h1", { class: page.machines[0].verdict && page.machines[0].tone.replace("faint", "") }, page.headline),
    only && html("p", { class: "faint" }, dotted(span("strong", only.name), ...only.facts)),
    !only && page.kind !== "history" && div("chips", page.machines.map(chip)));
}

function start() {
  const page = readPage();
  const main = document.querySelector("main");
  const lists = [];
  const nothing = html("p", { class: "nothing faint", hidden: true }, "No test matches.");
  const searchBox = html("input", { type: "search", placeholder: "Search tests  ( / )",
    "aria-label": "Search tests", oninput: () => search(searchBox.value) });

  function search(text) {
    const terms = text.toLowerCase().split(/\s+/).filter(Boolean);
    searchBox.value = text;
    main.classList.toggle("searching", terms.length > 0);
    nothing.hidden = lists.reduce((sum, list) => sum + list.search(terms), 0) > 0 || !terms.length;
  }

  function followAddress() {
    if (!location.hash) return;
    if (searchBox.value) search("");
    const address = `#${new URLSearchParams(location.hash.slice(1))}`;
    lists.some((list) => list.reveal(address));
  }

  const layout = { history: historyLayout, trend: trendLayout }[page.kind] ?? reportLayout;
  const content = layout(page, lists, search);
  setChildren(main, pageHeader(page, page.kind !== "trend" && searchBox), content, nothing,
              notes(page.notes));
  followAddress();
  window.addEventListener("hashchange", followAddress);
  window.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === searchBox) return;
    event.preventDefault();
    searchBox.focus();
  });
}

start();
