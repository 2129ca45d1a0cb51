// A list that can be searched and sorted, and whose rows open. It builds only the rows it shows.

const GROUP_SHOWN = 5; // members of a large group, so that it hides no other finding
const SLACK = 2; // so few rows more are shown rather than a button for them
const MORE_ROWS = 200;

// Splits ranked items into arrays of neighbours with the same group.
function groupsOf(items) {
  const groups = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (item.group && last?.[0].group === item.group) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

// `view` says how items look:
//   columns   [{ title, classes, cell(item), sortBy(item) }]; sortBy may be absent
//   detail    (item) => what an open row shows
//   words     (item) => the text that a search looks through
//   address   (item) => its part of the page's address
//   group     (members) => the heading of items with the same `group`; may be absent
// It shows `limit` rows at first. With a limit of 0, only a click or a search shows any.
class List {
  constructor(title, items, view, limit) {
    Object.assign(this, { items, view, limit, terms: [], unfolded: new Set(), rows: new Map() });
    this.count = span("count");
    this.body = div("");
    this.headings = view.columns.map((column) => this.heading(column));
    this.node = html("section", { class: `list ${view.classes}` },
      html("h2", {}, title, this.count), div("card", div("row head", this.headings), this.body));
    this.draw();
  }

  heading(column) {
    if (!column.sortBy) return span(column.classes, column.title);
    return button(column.title, () => {
      const downwards = typeof column.sortBy(this.items[0]) !== "string";
      this.direction = this.sorted === column ? -this.direction : downwards ? -1 : 1;
      this.sorted = column;
      this.pinned = null;
      this.draw();
    }, { class: column.classes, title: "Sort" });
  }

  // `machine` is null for all.
  search(terms, machine) {
    Object.assign(this, { terms, machine, pinned: null });
    return this.draw();
  }

  matching() {
    const { terms, machine, sorted, direction } = this;
    const items = this.items.filter((item) => (!machine || item.machine === machine) && terms.every(
      (term) => (item.words ??= this.view.words(item).toLowerCase()).includes(term)));
    if (!sorted) return items;
    const order = (a, b) => (a === null) - (b === null) || direction * ((a > b) - (a < b));
    return items.sort((a, b) => order(sorted.sortBy(a), sorted.sortBy(b)));
  }

  groupNode(members, shown) {
    if (members.length === 1) return this.row(members[0]);
    const unfold = () => {
      this.unfolded.add(members[0].group);
      this.showMore();
    };
    return div("group", div("group-head", this.view.group(members)),
      members.slice(0, shown).map((item) => this.row(item)),
      shown < members.length && this.moreButton(members.length - shown, " of this group", unfold));
  }

  moreButton(hidden, what, onclick) {
    const count = hidden.toLocaleString("en");
    const all = hidden <= MORE_ROWS;
    const label = all ? `Show ${count} more${what}` : `Show more${what} (${count} left)`;
    return button(label, onclick, { class: "more" });
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.draw();
  }

  // Returns how many items match.
  draw() {
    const items = this.matching();
    const nodes = this.pinned ? [this.row(this.pinned)] : [];
    const limit = this.limit || (this.terms.length > 0 ? MORE_ROWS : 0);
    let room = limit > 0 && items.length <= limit + SLACK ? Infinity : limit;
    let hidden = 0;
    const rest = items.filter((item) => item !== this.pinned);
    for (const members of this.sorted ? rest.map((item) => [item]) : groupsOf(rest)) {
      const folded = members.length > GROUP_SHOWN + SLACK && !this.unfolded.has(members[0].group);
      const most = folded ? GROUP_SHOWN : Math.max(room, GROUP_SHOWN + SLACK);
      const shown = Math.min(members.length, most);
      if (room > 0) nodes.push(this.groupNode(members, shown));
      else hidden += members.length;
      room -= shown;
    }
    setChildren(this.body, nodes, hidden > 0 && this.moreButton(hidden, "", () => this.showMore()));
    this.view.columns.forEach((column, i) => {
      this.headings[i].dataset.sorted = column === this.sorted ? this.direction : 0;
    });
    const counts = items.length < this.items.length ? [items, this.items] : [items];
    this.count.textContent = counts.map(({ length }) => length.toLocaleString("en")).join(" of ");
    this.node.hidden = items.length === 0 && !this.pinned;
    return items.length;
  }

  row(item) {
    if (!this.rows.has(item)) {
      const cells = this.view.columns.map((column) => div(column.classes, column.cell(item)));
      const onclick = (event) => {
        if (event.target.closest("a")) return;
        event.preventDefault();
        if (row.open) row.open = false;
        else this.open(item);
        announce(row, row.open ? "opened" : "closed");
      };
      const row = html("details",
        { class: "item", "data-row": this.view.address(item), ontoggle: () => row.open && this.open(item) },
        html("summary", { class: "row", onclick }, cells));
      this.rows.set(item, row);
    }
    return this.rows.get(item);
  }

  // Returns its row.
  open(item) {
    const row = this.row(item);
    if (row.children.length === 1) row.append(div("detail", this.view.detail(item)));
    row.open = true;
    return row;
  }

  // Opens the first item that `isWanted`, and returns its row; or null.
  reveal(isWanted) {
    const item = this.items.find(isWanted);
    if (!item) return null;
    if (!this.node.contains(this.row(item))) {
      this.pinned = item;
      this.draw();
    }
    return this.open(item);
  }
}
