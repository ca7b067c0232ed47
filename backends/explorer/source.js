// The source pane. It shows one file, and lays out only the chunks of lines that are in sight.

const CHUNK = 100;
const LINE_HEIGHT = 19;
const COLOURS = {
  Ident: "name", Member: "name", Named: "name", Number: "literal", Text: "literal", Fill: "literal",
  Perform: "jump", Goto: "jump",
};
const source = { pane: byId("source"), file: null, lines: [] };

/** For each character of a file, the class of the innermost coloured node that holds it. */
function coloursOf(file) {
  const colours = new Array(file.text.length).fill("");
  const coloured = file.nodes.filter((node) => COLOURS[node.kind]).reverse();
  coloured.sort((a, b) => b.end - b.start - (a.end - a.start));
  for (const node of coloured) {
    const [start, end] = [node.start - file.base, node.end - file.base];
    // A node that lowering made up has the span of a whole statement.
    const text = file.text.slice(start, Math.min(end, start + 200));
    const isSpelled = COLOURS[node.kind] === "jump" || /^\S+$|^\w*["']/.test(text);
    if (isSpelled) colours.fill(COLOURS[node.kind], start, end);
  }
  return colours;
}

function lineElement(file, number, colours) {
  const [text, base] = [file.lines[number], file.starts[number] - file.base];
  const line = element("div", "line");
  line.dataset.line = number + 1;
  for (let start = 0, end = 1; start < text.length; start = end++) {
    const colour = colours[base + start];
    while (end < text.length && colours[base + end] === colour) end++;
    line.append(colour ? span(colour, text.slice(start, end)) : text.slice(start, end));
  }
  return line;
}

function showFile(file) {
  if (source.file === file) return;
  const colours = coloursOf(file);
  source.file = file;
  source.lines = file.lines.map((_, number) => lineElement(file, number, colours));
  source.pane.replaceChildren();
  for (let first = 0; first < source.lines.length; first += CHUNK) {
    const chunk = element("div", "chunk", ...source.lines.slice(first, first + CHUNK));
    chunk.style.height = `${chunk.children.length * LINE_HEIGHT}px`;
    source.pane.append(chunk);
  }
  for (const node of contents.unreachable.map((id) => nodes[id])) {
    if (fileAt(node.start) !== file) continue;
    const [first, last] = [node.start, node.end].map((at) => lastAtMost(file.starts, at));
    for (const line of source.lines.slice(first, last + 1)) line.classList.add("dead");
  }
  byId("file").value = file.id;
}

/** The DOM position of an offset in the file that is shown. */
function pointAt(offset) {
  const number = lastAtMost(source.file.starts, offset);
  let column = offset - source.file.starts[number];
  for (const part of source.lines[number].childNodes) {
    const text = part.firstChild ?? part;
    if (column <= text.length) return [text, column];
    column -= text.length;
  }
  return [source.lines[number], 0];
}

function highlight(name, spans, priority) {
  const marks = Object.assign(new Highlight(), { priority });
  for (const [start, end] of spans) {
    if (fileAt(start) !== source.file) continue;
    const range = new Range();
    range.setStart(...pointAt(start));
    range.setEnd(...pointAt(end));
    marks.add(range);
  }
  CSS.highlights.set(name, marks);
}

function paintSource() {
  const { node, symbol, range } = selection;
  highlight("chosen", range && node?.id !== 0 ? [range] : [], 0);
  highlight("current", range && symbol && !node?.routine ? [range] : [], 4);
  ACCESSES.forEach((access, priority) => {
    const places = (symbol?.[access] ?? []).map((id) => [nodes[id].start, nodes[id].end]);
    highlight(access, places, priority + 1);
  });
}

function scrollToOffset(offset) {
  const { pane, file } = source;
  const top = lastAtMost(file.starts, offset) * LINE_HEIGHT;
  if (top < pane.scrollTop || top > pane.scrollTop + pane.clientHeight - 3 * LINE_HEIGHT) {
    pane.scrollTop = top - pane.clientHeight / 3;
  }
}

function offsetOfClick(event) {
  const line = event.target.closest(".line");
  const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
  const older = caret ? null : document.caretRangeFromPoint(event.clientX, event.clientY);
  const [text, at] = caret ? [caret.offsetNode, caret.offset] : [older.startContainer, older.startOffset];
  const before = new Range();
  before.setStart(line, 0);
  if (line.contains(text)) before.setEnd(text, at);
  // The caret is the nearest gap between characters, which may be the one after that clicked.
  const isPast = [...before.getClientRects()].some((box) => box.right > event.clientX);
  const number = line.dataset.line - 1;
  const written = source.file.lines[number];
  const column = Math.min(before.toString().length - isPast, written.trimEnd().length - 1);
  return source.file.starts[number] + Math.max(column, written.search(/\S|$/));
}

source.pane.addEventListener("click", (event) => {
  if (!event.target.closest(".line") || !getSelection().isCollapsed) return;
  const offset = offsetOfClick(event);
  const node = nodeAt(offset);
  const declared = symbols.find(({ declared: [start, end], origin }) =>
    origin === "declared" && start <= offset && offset < end && end - start < node.end - node.start);
  if (declared) select(node, declared, declared.declared, "source");
  else selectNode(node, "source");
});

selection.listeners.push((origin) => {
  if (selection.range && origin !== "source") {
    showFile(fileAt(selection.range[0]));
    scrollToOffset(selection.range[0]);
  }
  paintSource();
});

for (const file of files) byId("file").append(new Option(file.name, file.id));
byId("file").hidden = files.length === 1;
byId("file").onchange = (event) => {
  showFile(files[event.target.value]);
  paintSource();
};
