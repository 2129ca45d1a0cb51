// Builds the page, and connects the search box, the choice of a machine and the address.

class Page {
  constructor(data) {
    Object.assign(this, { data, lists: [], machine: null });
    this.main = document.querySelector("main");
    this.nothing = html("p", { class: "nothing faint", hidden: true }, "No test matches.");
    this.searchBox = html("input", { type: "search", placeholder: "Search tests  ( / )",
      "aria-label": "Search tests", hidden: data.kind === "trend", oninput: () => this.filter() });
    const layout = { history: historyLayout, trend: trendLayout }[data.kind] ?? reportLayout;
    const content = layout(data, this.lists, (text) => this.search(text));
    setChildren(this.main, this.header(), content, this.nothing, notes(data.notes));

    this.followAddress();
    window.addEventListener("hashchange", () => this.followAddress());
    window.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.searchBox) return;
      event.preventDefault();
      this.searchBox.focus();
    });
  }

  header() {
    const { kind, title, headline, machines } = this.data;
    const [first] = machines;
    this.chips = machines.map((machine) => button(
      [html("b", {}, machine.name), machine.headline && headlineNode(machine.headline)],
      () => this.choose(this.machine === machine ? null : machine),
      { class: "chip", title: "Show only this machine", "aria-pressed": "false" }));
    return html("header", {},
      div("bar", span("brand", "lnt-analyze ", html("b", {}, kind)), this.searchBox),
      html("h1", {}, headline ? headlineNode(headline) : title),
      machines.length > 1 ? this.chipRow()
        : html("p", { class: "faint" }, dotted(span("strong", first.name), ...first.facts)));
  }

  // The machines come gravest first, so the first few are those that matter.
  chipRow() {
    const hidden = this.chips.length - FEW_MACHINES;
    const row = div("chips", this.chips.slice(0, FEW_MACHINES), hidden > 0 &&
      button(`Show ${hidden} more`, () => setChildren(row, this.chips)));
    return row;
  }

  choose(chosen) {
    this.machine = chosen;
    this.data.machines.forEach((machine, i) => {
      this.chips[i].setAttribute("aria-pressed", machine === chosen);
      machine.node?.toggleAttribute("hidden", chosen !== null && machine !== chosen);
    });
    this.filter();
  }

  search(text) {
    this.searchBox.value = text;
    this.filter();
  }

  filter() {
    const terms = this.searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.lists.reduce((sum, list) => sum + list.search(terms, this.machine), 0);
    this.main.classList.toggle("searching", terms.length > 0);
    this.nothing.hidden = found > 0 || terms.length === 0;
  }

  followAddress() {
    if (!location.hash) return;
    this.searchBox.value = "";
    this.choose(null);
    const address = `#${new URLSearchParams(location.hash.slice(1))}`;
    this.lists.some((list) => list.reveal(address));
  }
}

new Page(readPage());
