// The IR as an outline. A node's children are made when it is first opened.

const NAMED_FIELDS = new Set(["test", "step", "otherwise"]);
const OPEN_AT_FIRST = 40;
const tree = { panel: byId("tree"), chosen: null };

function treeItem(node) {
  const row = element("div", "row", span("twist", ""));
  if (NAMED_FIELDS.has(node.field)) row.append(span("quiet", `${node.field}:`));
  row.append(span("class", node.kind));
  if (node.label) row.append(span(COLOURS[node.kind] ?? (node.symbol ? "name" : ""), node.label));
  if (node.type || node.quote) row.append(span("quiet", node.type || node.quote));
  row.style.paddingLeft = `calc(12px + ${2 * node.depth}ch)`;
  Object.assign(row, { role: "treeitem", id: `row-${node.id}`, ariaLevel: node.depth + 1 });
  if (node.children.length) row.ariaExpanded = false;
  row.onclick = (event) => {
    if (event.target.className === "twist" || selection.node === node) setOpen(node, !isOpen(node));
    selectNode(node, "tree");
  };
  node.row = row;
  return row;
}

const isOpen = (node) => node.row.ariaExpanded === "true";

function setOpen(node, open) {
  if (!node.children.length) return;
  if (!node.group) {
    node.group = Object.assign(element("div", ""), { role: "group" });
    for (const child of node.children) node.group.append(treeItem(child));
    node.row.after(node.group);
  }
  node.group.hidden = !open;
  node.row.ariaExpanded = open;
}

function sibling(node, step) {
  return node.parent?.children[node.parent.children.indexOf(node) + step];
}

function rowBelow(node) {
  return isOpen(node) ? node.children[0] : lineage(node).map((n) => sibling(n, 1)).find(Boolean);
}

function rowAbove(node) {
  let above = sibling(node, -1);
  while (above && isOpen(above)) above = above.children.at(-1);
  return above ?? node.parent;
}

const TREE_KEYS = {
  ArrowDown: rowBelow,
  ArrowUp: rowAbove,
  ArrowRight: (node) => (isOpen(node) ? node.children[0] : setOpen(node, true)),
  ArrowLeft: (node) => (isOpen(node) ? setOpen(node, false) : node.parent),
};

function moveInTree(key) {
  const next = selection.node ? TREE_KEYS[key](selection.node) : nodes[0];
  if (next) selectNode(next, "tree");
}

function revealInTree(origin) {
  const { node } = selection;
  if (tree.chosen) tree.chosen.ariaSelected = false;
  if (!node) return;
  for (const holder of lineage(node.parent).reverse()) setOpen(holder, true);
  if (origin !== "tree") setOpen(node, true);
  tree.chosen = node.row;
  node.row.ariaSelected = true;
  tree.panel.setAttribute("aria-activedescendant", node.row.id);
  node.row.scrollIntoView({ block: origin === "tree" ? "nearest" : "center" });
  tree.panel.scrollLeft = Math.max(0, node.depth * 15 - tree.panel.clientWidth / 2);
}

selection.listeners.push(revealInTree);
tree.panel.append(treeItem(nodes[0]));
for (let queue = [nodes[0]], rows = 0; queue.length && rows < OPEN_AT_FIRST; ) {
  const node = queue.shift();
  setOpen(node, true);
  rows += node.children.length;
  queue = queue.concat(node.children.filter((child) => child.routine));
}
