"use strict";
// Builds elements. Text only ever becomes a text node or an attribute, never markup.

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value);
  }
  return setChildren(node, children);
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false && value !== "";
}

// Children may be nested in arrays; null, false and "" are left out.
function setChildren(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) node.append(child);
  return node;
}

function html(tag, properties = {}, ...children) {
  return fill(document.createElement(tag), properties, children);
}

function svg(tag, properties = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function span(classes, ...children) {
  return html("span", { class: classes }, children);
}

function div(classes, ...children) {
  return html("div", { class: classes }, children);
}

function button(label, onclick, properties = {}) {
  return html("button", { type: "button", onclick, ...properties }, label);
}

// The parts that are present, with a dot between them.
function dotted(...parts) {
  return parts.filter(isPresent).flatMap((part, i) => (i ? [span("dot", " · "), part] : [part]));
}

// A line may break after a separator, so that it need not break inside a word.
function breakable(text) {
  return text.split(/(?<=[/._:])(?![/._:])/).map((part, i) => [i > 0 && html("wbr"), part]);
}

// A test's name with its folders faint, since the last part is what people look for.
function nameNode(name) {
  const separator = name.includes("/") ? "/" : name.split(".").length > 3 ? "." : null;
  const cut = separator ? name.slice(0, -1).lastIndexOf(separator) + 1 : 0;
  return span("name", span("faint", breakable(name.slice(0, cut))),
              html("b", {}, breakable(name.slice(cut))));
}

// From [text, tone] parts: "3 regressions, 2 suspects", each count in the colour of its verdict.
function headlineNode(parts) {
  return span("headline", parts.map(([text, tone], i) =>
    [span(`part ${tone}`, text, i + 1 < parts.length && ","), " "]));
}

const TABLE_ROWS = 8;

// A table with its first rows, and a button for the others. `head` is a row, or null.
function foldedTable(head, rows) {
  const body = html("tbody", {}, rows.slice(0, TABLE_ROWS));
  const more = rows.length > TABLE_ROWS && button(`Show ${rows.length - TABLE_ROWS} more`, () => {
    setChildren(body, rows);
    more.remove();
  }, { class: "more" });
  return [html("table", {}, head && html("thead", {}, head), body), more];
}
