// A list that can be searched and sorted, and whose rows open. It builds only the rows it shows.

const GROUP_SHOWN = 3; // members of a large group, so that it hides no other finding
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

// A group counts once, as in the headline.
function countEntries(items) {
  return new Set(items.map((item) => item.group ?? item)).size.toLocaleString("en");
}

// `view` says how items look:
//   columns   [{ title, classes, cell(item), sortBy(item) }]; sortBy may be absent
//   detail    (item) => what an open row shows
//   words     (item) => the text that a search looks through
//   address   (item) => its part of the page's address
//   group     { classes, cells, detail, address }: the same for the `group` that items share. It is
//             a row that stands above them, and has them as its `members`. Its `choose(members,
//             count)` gives the Set of those that are never folded. May be absent.
// It shows `limit` rows at first. With a limit of 0, only a click or a search shows any.
class List {
  constructor(title, items, view, limit) {
    Object.assign(this, { items, view, limit, terms: [], unfolded: new Map(), rows: new Map() });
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

  isPinned(item) {
    return Boolean(this.pinned) && (item === this.pinned || item.group === this.pinned);
  }

  matching() {
    const { terms, machine, sorted, direction } = this;
    const items = this.items.filter((item) => this.isPinned(item) ||
      ((!machine || item.machine === machine) && terms.every(
        (term) => (item.words ??= this.view.words(item).toLowerCase()).includes(term))));
    if (!sorted) return items;
    const order = (a, b) => (a === null) - (b === null) || direction * ((a > b) - (a < b));
    return items.sort((a, b) => order(sorted.sortBy(a), sorted.sortBy(b)));
  }

  // A sorted list has no groups.
  groupNode(members) {
    const { group } = members[0];
    if (!group || this.sorted) return this.row(members[0]);
    const most = this.unfolded.get(group) ?? 0;
    const chosen = this.view.group.choose(members, GROUP_SHOWN);
    const shown = members.filter((item, i) => i < most || chosen.has(item) || item === this.pinned ||
                                              members.length <= Math.max(most, GROUP_SHOWN) + SLACK);
    const hidden = members.length - shown.length;
    const unfold = () => {
      this.unfolded.set(group, most + MORE_ROWS);
      this.draw();
    };
    return div("group", [group, ...shown].map((item) => this.row(item)),
               hidden > 0 && this.moreButton(hidden, " of this incident", unfold));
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
    const groups = this.sorted ? items.map((item) => [item]) : groupsOf(items);
    const limit = this.limit || (this.terms.length > 0 ? MORE_ROWS : 0);
    let room = limit > 0 && items.length <= limit + SLACK ? Infinity : limit;
    let hidden = 0;
    const nodes = [];
    for (const members of groups) {
      if (room > 0 || members.some((item) => this.isPinned(item))) nodes.push(this.groupNode(members));
      else hidden += members.length;
      room -= Math.min(members.length, GROUP_SHOWN);
    }
    setChildren(this.body, nodes, hidden > 0 && this.moreButton(hidden, "", () => this.showMore()));
    this.view.columns.forEach((column, i) => {
      this.headings[i].dataset.sorted = column === this.sorted ? this.direction : 0;
    });
    const [count, all] = [items, this.items].map(countEntries);
    const noun = !this.items.some((item) => item.group) ? "" : all === "1" ? " incident" : " incidents";
    this.count.textContent = (count === all ? count : `${count} of ${all}`) + noun;
    this.node.hidden = items.length === 0;
    return items.length;
  }

  viewOf(item) {
    return item.members ? this.view.group : this.view;
  }

  row(item) {
    if (!this.rows.has(item)) {
      const view = this.viewOf(item);
      const cells = view.cells?.(item) ??
        view.columns.map((column) => div(column.classes, column.cell(item)));
      const onclick = (event) => {
        if (event.target.closest("a")) return;
        event.preventDefault();
        if (row.open) row.open = false;
        else this.open(item);
        announce(row, row.open ? "opened" : "closed");
      };
      const row = html("details",
        { class: item.members ? `item ${view.classes}` : "item", "data-row": view.address(item),
          ontoggle: () => row.open && this.open(item) },
        html("summary", { class: "row", onclick }, cells));
      this.rows.set(item, row);
    }
    return this.rows.get(item);
  }

  // Returns its row.
  open(item) {
    const row = this.row(item);
    if (row.children.length === 1) row.append(div("detail", this.viewOf(item).detail(item)));
    row.open = true;
    return row;
  }

  // Opens the first item or group for which `isWanted(it, its address)`. Returns its row, or null.
  reveal(isWanted) {
    const item = this.items.flatMap((one) => (one.group ? [one.group, one] : [one]))
      .find((one) => isWanted(one, this.viewOf(one).address(one)));
    if (!item) return null;
    if (!this.node.contains(this.row(item))) {
      Object.assign(this, { pinned: item, sorted: null });
      this.draw();
    }
    return this.open(item);
  }
}
