// Tabs, the theme and the keyboard.

const tabs = [...document.querySelectorAll("[role=tab]")];
const unfilled = { symbols: fillSymbols, sbt: fillSbt, findings: fillFindings };
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    byId(tab.dataset.tab).hidden = tab !== chosen;
  }
  const name = chosen.dataset.tab;
  unfilled[name]?.();
  delete unfilled[name];
  if (name === "graphs") showGraph();
  if (name === "tree") revealInTree();
  showSymbol();
  byId(name === "graphs" ? "canvas" : name).focus();
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

function stepThroughUses(step) {
  const { symbol, node } = selection;
  const ids = [...new Set(ACCESSES.flatMap((access) => symbol?.[access] ?? []))];
  if (!ids.length) return;
  ids.sort((a, b) => step * (a - b));
  const isOnward = (id) => node && step * (id - node.id) > 0 && nodes[id].start !== node.start;
  selectNode(nodes[ids.find(isOnward) ?? ids[0]], null, symbol);
}

const KEYS = {
  "/": () => byId("search").select(),
  "?": () => byId("help").showModal(),
  "+": () => byId("larger").click(),
  "-": () => byId("smaller").click(),
  t: () => setTheme(document.documentElement.dataset.theme !== "dark"),
  n: () => stepThroughUses(1),
  p: () => stepThroughUses(-1),
  d: () => selection.symbol && selectSymbol(selection.symbol),
  u: () => selection.node?.parent && selectNode(selection.node.parent),
  Escape: () => select(null, null, null),
  ...Object.fromEntries(tabs.map((tab, at) => [at + 1, () => showTab(tab)])),
};

function actionOf(key, target) {
  const list = target.closest("[role=listbox]");
  if (list && STEPS[key]) return () => neighbour(list, STEPS[key])?.click();
  if (target === tree.panel && TREE_KEYS[key]) return () => moveInTree(key);
  return target.matches("select") || byId("help").open ? null : KEYS[key];
}

function searchActionOf(key) {
  const results = byId("results");
  if (STEPS[key]) return () => markRow(neighbour(results, STEPS[key]) ?? results.firstChild ?? results);
  if (key === "Enter") return () => results.querySelector("[aria-selected=true]")?.click();
  return key === "Escape" ? () => source.pane.focus() : null;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isSearch = event.target === byId("search");
  const action = isSearch ? searchActionOf(event.key) : actionOf(event.key, event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

byId("search").oninput = byId("search").onfocus = (event) => search(event.target.value.trim());
byId("search").onblur = () => (byId("results").hidden = true);
byId("results").onmousedown = (event) => event.preventDefault();
byId("results").onclick = () => source.pane.focus();
byId("theme").onclick = KEYS.t;
byId("keys").onclick = KEYS["?"];
byId("help").onclick = () => byId("help").close();
for (const tab of tabs) tab.onclick = () => showTab(tab);

const findings = contents.diagnostics.length + contents.unreachable.length;
if (findings) tabs.at(-1).append(` (${findings})`);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
showFile(files[0]);
showTab(tabs[0]);
document.body.dataset.ready = "true";
