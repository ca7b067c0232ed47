// The lists: symbols, findings and search results. Also the SBT, the symbol's card and the path.

const MOST_RESULTS = 60;
const MOST_PLACES = 200;
const SBT_CHUNK = 6000;

function listRow(action, ...cells) {
  const row = Object.assign(element("div", "row", ...cells), { role: "option" });
  row.onclick = () => {
    markRow(row);
    action();
  };
  return row;
}

function markRow(row) {
  row.parentNode.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
  row.ariaSelected = true;
  row.scrollIntoView({ block: "nearest" });
}

/** The option before or after the marked one. */
function neighbour(list, step) {
  const rows = [...list.querySelectorAll("[role=option]")];
  const at = rows.findIndex((row) => row.ariaSelected === "true");
  return rows[at < 0 ? 0 : at + step];
}

function fillSymbols() {
  const panel = byId("symbols");
  const headings = ["name", "kind", "type", "offset", "size", "reads", "writes"];
  panel.append(element("div", "row heading", ...headings.map((text) => span("", text))));
  symbols.forEach((symbol, at) => {
    if (symbol.scope !== symbols[at - 1]?.scope) panel.append(element("div", "scope", symbol.scope));
    const numbers = [symbol.offset, symbol.size, symbol.reads.length || "", symbol.writes.length || ""];
    symbol.row = listRow(
      () => selectSymbol(symbol),
      span("name", "  ".repeat(symbol.level) + symbol.name),
      span("quiet", symbol.kind),
      span("", symbol.type),
      ...numbers.map((number) => span("quiet", number ?? "")),
    );
    panel.append(symbol.row);
  });
}

function fillSbt() {
  for (let start = 0, end; start < contents.sbt.length; start = end + 1) {
    end = contents.sbt.indexOf(" ", start + SBT_CHUNK);
    if (end < 0) end = contents.sbt.length;
    byId("sbt").append(element("div", "", contents.sbt.slice(start, end)));
  }
}

function selectLine(file, number, start = 0, end = file.lines[number].length) {
  const at = file.starts[number];
  const node = nodeAt(at + Math.max(start, file.lines[number].search(/\S|$/)));
  select(node, null, [at + start, at + end]);
}

function fillFindings() {
  const panel = byId("findings");
  for (const [severity, message, path, line] of contents.diagnostics) {
    const file = files.find((each) => each.path === path && line <= each.lines.length);
    const place = span("quiet", `${path.split(/[\\/]/).pop()}:${line}`);
    panel.append(listRow(() => file && selectLine(file, line - 1), span(severity, severity), place, message));
  }
  for (const node of contents.unreachable.map((id) => nodes[id])) {
    const cells = [span("unreachable", "unreachable"), span("quiet", placeOf(node.start))];
    panel.append(listRow(() => selectNode(node), ...cells, `${node.kind} ${node.label}`));
  }
  if (!panel.children.length) panel.append(element("div", "row quiet", "No diagnostics, and no unreachable code."));
}

/** Symbols whose names hold the words, the closest first, and then lines of source. */
function* matches(words) {
  const named = symbols.filter((symbol) => symbol.name.toLowerCase().includes(words));
  for (const symbol of named.sort((a, b) => a.name.length - b.name.length).slice(0, MOST_RESULTS / 2)) {
    const about = `${symbol.kind} ${symbol.type} in ${symbol.parent || symbol.scope}`;
    yield listRow(() => selectSymbol(symbol), span("name", symbol.name), span("quiet", about));
  }
  for (const file of files) {
    for (const [number, line] of file.lines.entries()) {
      const at = line.toLowerCase().indexOf(words);
      if (at < 0) continue;
      const action = () => selectLine(file, number, at, Math.min(at + words.length, line.length));
      yield listRow(action, span("quiet", placeOf(file.starts[number])), line.trim().slice(0, 200));
    }
  }
}

function search(text) {
  const results = byId("results");
  results.replaceChildren();
  results.hidden = !text;
  for (const row of text ? matches(text.toLowerCase()) : []) {
    if (results.children.length === MOST_RESULTS) {
      results.append(element("div", "row quiet", "There are more. Type on to narrow them."));
      break;
    }
    results.append(row);
  }
  if (results.firstChild) markRow(results.firstChild);
  else results.append(element("div", "row quiet", "Nothing matches."));
}

function showSymbol() {
  const { symbol } = selection;
  const card = byId("symbol");
  card.hidden = !symbol;
  if (!symbol) return;
  if (symbol.row) markRow(symbol.row);
  const facts = [
    `${symbol.kind} ${symbol.type}`.trim(),
    symbol.size && `size ${symbol.size}`,
    symbol.offset !== null && `offset ${symbol.offset}`,
    symbol.overlays && `over ${symbol.overlays}`,
    `in ${symbol.parent || symbol.scope}`,
  ];
  const declared = button(`declared at ${placeOf(symbol.declared[0])}`, () => selectSymbol(symbol));
  const about = span("quiet", ` ${facts.filter(Boolean).join(", ")}`);
  card.replaceChildren(element("div", "", element("b", "", symbol.name), about, declared));
  for (const access of ACCESSES.filter((name) => symbol[name].length)) {
    const places = symbol[access].slice(0, MOST_PLACES).map((id) =>
      button(placeOf(nodes[id].start), () => selectNode(nodes[id], null, symbol)));
    card.append(element("div", "", span(access, `${access} ${symbol[access].length}`), ...places));
  }
}

function showPath() {
  const steps = lineage(selection.node).reverse().slice(1).flatMap((node) => [
    "›",
    button(node.routine ?? node.kind, () => selectNode(node)),
  ]);
  byId("path").replaceChildren(selection.range ? `Line ${placeOf(selection.range[0])} ` : "\u00a0", ...steps);
}

selection.listeners.push(showSymbol, showPath);
