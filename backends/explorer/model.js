"use strict";
// The program, and what is selected in it. Program text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const contents = JSON.parse(byId("contents").textContent);
const ACCESSES = ["reads", "writes", "uses"];

const files = contents.files.map((file, id) => {
  const lines = file.text.split("\n");
  let at = file.base;
  const starts = lines.map((line) => (at += line.length + 1) - line.length - 1);
  return { ...file, id, lines, starts, name: file.path.split(/[\\/]/).pop(), nodes: [] };
});
const symbols = contents.symbols.map((row, id) => ({ ...row, id, name: row.name || "FILLER" }));
const nodes = [];
for (const [up, field, kind, label, type, start, end, link, quote] of contents.nodes) {
  const parent = nodes[up];
  const node = { id: nodes.length, parent, field, kind, label, type, start, end, children: [] };
  node.symbol = symbols[link];
  node.quote = quote;
  node.depth = parent ? parent.depth + 1 : 0;
  parent?.children.push(node);
  fileAt(start).nodes.push(node);
  nodes.push(node);
}
for (const [name, id] of contents.routines) nodes[id].routine = name;

/** The position of the last item whose key is at most `value`. */
function lastAtMost(items, value, key = (item) => item) {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (key(items[middle]) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function fileAt(offset) {
  return files[lastAtMost(files, offset, (file) => file.base)];
}

function placeOf(offset) {
  const file = fileAt(offset);
  return `${file.id ? file.name + ":" : ""}${lastAtMost(file.starts, offset) + 1}`;
}

/** A node and those that hold it, innermost first. */
function lineage(node) {
  const found = [];
  for (; node; node = node.parent) found.push(node);
  return found;
}

/** The shortest node at an offset. Of several as short, the outermost that names a symbol. */
function nodeAt(offset) {
  const cost = (node) => 2 * (node.end - node.start) + (node.symbol ? 0 : 1);
  let best = nodes[0];
  for (const node of fileAt(offset).nodes) {
    if (node.start <= offset && offset < node.end && (!best.id || cost(node) < cost(best))) {
      best = node;
    }
  }
  return best;
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) made.append(child);
  return made;
}

const span = (className, text) => element("span", className, text);

function button(text, action) {
  return Object.assign(element("button", "", text), { onclick: action });
}

/** `node` and `symbol` may each be missing. `range` is the source text to show. */
const selection = { node: null, symbol: null, range: null, listeners: [] };

function select(node, symbol, range, origin) {
  Object.assign(selection, { node, symbol, range });
  for (const listener of selection.listeners) listener(origin);
}

function selectNode(node, origin, symbol = node.symbol) {
  select(node, symbol, [node.start, node.end], origin);
}

function selectSymbol(symbol, origin) {
  select(null, symbol, symbol.declared, origin);
}
