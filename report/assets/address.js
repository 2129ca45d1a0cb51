// The page's address holds what the reader sees, so that a link, a reload and Back all return to
// it: the row or the total that was opened last, the zoom of its chart, the search and the machine.
//
// Whatever can be opened has an element with `data-row`, which is its part of the address.

const ROW_FIELDS = ["id", "machine", "test", "metric", "total", "of"];
const VIEW_FIELDS = ["search", "only", "from", "to", "zero"];

function rowAddress(fields) {
  const names = ROW_FIELDS.filter((name) => name in fields);
  return String(new URLSearchParams(names.map((name) => [name, fields[name]])));
}

function seriesAddress({ machine, test, metric }) {
  return rowAddress({ machine: machine.name, test, metric: metric ?? "" });
}

// What else leads to a row: a test or an incident that has no row is stood for by its first finding.
function aliasesOf(item) {
  return [seriesAddress(item), item.incident && rowAddress({ id: item.incident.id })];
}

// Returns { row, search, only, from, to, zero }. What the address lacks is "".
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries(VIEW_FIELDS.map((name) => [name, fields.get(name) ?? ""]));
  return { ...view, row: rowAddress(Object.fromEntries(fields)) };
}

function formatAddress({ row, ...view }) {
  const fields = new URLSearchParams(row);
  for (const name of VIEW_FIELDS) if (view[name]) fields.set(name, view[name]);
  return `#${fields}`;
}

function rowAround(node) {
  return node.closest("[data-row]");
}

function chartOf(row) {
  return row.querySelector(".chart")?.chart;
}

// Tells the page that the reader has changed the row around `node`: "opened", "closed" or "zoomed".
function announce(node, what) {
  node.dispatchEvent(new CustomEvent("rowchange", { bubbles: true, detail: what }));
}

// The page keeps its target up to date.
function permalink(label) {
  return html("a", { class: "permalink", href: "#" }, label);
}
