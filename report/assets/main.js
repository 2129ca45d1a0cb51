// Builds the page, and connects the search box, the choice of a machine and the address.

class Page {
  // A layout adds each List to data.lists, and to data.panels a function that opens a total.
  constructor(data) {
    Object.assign(data, { lists: [], panels: new Map() });
    Object.assign(this, { data, machine: null, row: null });
    this.main = document.querySelector("main");
    this.nothing = html("p", { class: "nothing faint", hidden: true }, "No test matches.");
    this.lost = html("p", { class: "reason doubt", hidden: true },
                     "What this link names is not on this page. It may be from another run.");
    this.searchBox = html("input", { type: "search", placeholder: "Search  ( / )",
      "aria-label": "Search", hidden: data.kind === "trend", oninput: () => this.update(false) });
    const layout = { history: historyLayout, trend: trendLayout }[data.kind] ?? reportLayout;
    const content = layout(data, (text, machine) => {
      this.searchBox.value = text;
      this.machine = data.machines.length > 1 ? machine : null;
      this.update(true);
    });
    setChildren(this.main, this.header(), this.lost, content, this.nothing, notes(data.notes));

    this.followAddress();
    this.main.addEventListener("rowchange", (event) => this.rowChanged(event));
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
    const choose = (machine) => {
      this.machine = this.machine === machine ? null : machine;
      this.update(true);
    };
    this.chips = machines.map((machine) => button(
      [html("b", {}, machine.name), headlineNode([...machine.headline, ...summaryOf(machine, kind)])], () => choose(machine),
      { class: "chip", title: "Show only this machine" }));
    return html("header", {},
      div("bar", span("brand", "lnt-analyze ", html("b", {}, kind)), this.searchBox),
      html("h1", {}, headline ? headlineNode(headline) : title),
      machines.length > 1 ? this.chipRow()
        : html("p", { class: "faint" }, dotted(span("strong", first.name), ...first.facts)),
      machines.map(({ silence }) => silence && html("p", { class: "reason doubt" }, silence)));
  }

  // The machines that need attention come first, and are never folded away.
  chipRow() {
    const shown = Math.max(FEW_MACHINES, this.data.machines.filter((m) => m.troubled).length);
    const folded = this.chips.slice(shown);
    for (const chip of folded) chip.classList.add("folded");
    const more = button(`Show ${folded.length} more`, () => {
      for (const chip of folded) chip.classList.remove("folded");
      more.remove();
    });
    return div("chips", this.chips, folded.length > 0 && more);
  }

  // Shows what the search and the chosen machine select.
  filter() {
    const { machines, lists } = this.data;
    machines.forEach((machine, i) => {
      this.chips[i].setAttribute("aria-pressed", machine === this.machine);
      machine.node?.toggleAttribute("hidden", this.machine !== null && machine !== this.machine);
    });
    const terms = this.searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = lists.reduce((sum, list) => sum + list.search(terms, this.machine), 0);
    this.main.classList.toggle("searching", terms.length > 0);
    this.nothing.hidden = found > 0 || terms.length === 0;
  }

  // For a change of the search or the machine. Back undoes a `step`.
  update(step) {
    this.filter();
    if (!this.row?.checkVisibility()) this.row = null;
    this.record(step);
  }

  rowChanged({ target, detail }) {
    const row = rowAround(target);
    if (detail !== "closed") this.row = row;
    else if (row.contains(this.row)) this.row = null;
    this.record(detail === "opened");
  }

  // `row` may be null.
  addressOf(row) {
    return formatAddress({ row: row?.dataset.row, ...(row && chartOf(row)?.view),
                           search: this.searchBox.value, only: this.machine?.name });
  }

  record(step) {
    const address = this.addressOf(this.row);
    if (address !== (location.hash || "#"))
      history[step ? "pushState" : "replaceState"](null, "", address);
    this.lost.hidden = true;
    this.updateLinks();
  }

  updateLinks() {
    for (const link of this.main.querySelectorAll(".permalink"))
      link.setAttribute("href", this.addressOf(rowAround(link)));
  }

  // Opens what an address names, and returns its element; or null.
  reveal(address) {
    const { lists, panels } = this.data;
    const first = (open) => lists.reduce((row, list) => row ?? open(list), null);
    return panels.get(address)?.() ??
      first((list) => list.reveal((_, own) => own === address)) ??
      first((list) => list.reveal((item) => item.test && aliasesOf(item).includes(address)));
  }

  followAddress() {
    const view = readAddress();
    if (this.row?.open && this.row.dataset.row !== view.row) this.row.open = false;
    this.searchBox.value = view.search;
    this.machine = this.data.machines.find(({ name }) => name === view.only) ?? null;
    this.filter();
    this.row = view.row ? this.reveal(view.row) : null;
    this.lost.hidden = !view.row || this.row !== null;
    if (this.row) chartOf(this.row)?.show(view);
    this.row?.scrollIntoView();
    this.updateLinks();
  }
}

new Page(readPage());
