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
