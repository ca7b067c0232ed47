// The graphs, which were laid out when the page was made.

const LEAST_FIRST_ZOOM = 0.85;
const PER_ROUTINE = new Set(["cfg", "dataflow"]);
const graph = { canvas: byId("canvas"), key: null, svg: null, zoom: 1, width: 0, height: 0 };

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const text = await new Response(stream).text();
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

async function showGraph() {
  const view = byId("view").value;
  byId("routine").disabled = !PER_ROUTINE.has(view);
  const key = `${view}:${PER_ROUTINE.has(view) ? byId("routine").value : ""}`;
  if (key !== graph.key) {
    graph.key = key;
    const svg = await unpack(contents.graphs[key]);
    if (key !== graph.key) return;
    const [width, height] = ["width", "height"].map((side) => parseFloat(svg.getAttribute(side)));
    Object.assign(graph, { svg, width, height });
    graph.canvas.replaceChildren(svg);
    graph.canvas.dataset.key = key;
    setZoom(Math.max(Math.min(graph.canvas.clientWidth / width, 1.4), LEAST_FIRST_ZOOM));
    graph.canvas.scrollTo(0, 0);
    svg.querySelector(".node")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  markInGraph();
}

function setZoom(zoom) {
  const { canvas, svg } = graph;
  if (!svg) return;
  const [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
  const [left, top] = [(canvas.scrollLeft + x) / graph.zoom, (canvas.scrollTop + y) / graph.zoom];
  graph.zoom = Math.min(Math.max(zoom, 0.02), 5);
  svg.setAttribute("width", Math.floor(graph.width * graph.zoom));
  svg.setAttribute("height", Math.floor(graph.height * graph.zoom));
  canvas.scrollTo(left * graph.zoom - x, top * graph.zoom - y);
}

function markInGraph() {
  const links = [...graph.canvas.querySelectorAll("a")];
  const wanted = [`#symbol-${selection.symbol?.id}`, ...lineage(selection.node).map((node) => `#node-${node.id}`)];
  const address = wanted.find((each) => links.some((link) => link.href.baseVal === each));
  for (const link of links) link.classList.toggle("chosen", link.href.baseVal === address);
  graph.canvas.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** A graph of one routine follows the selection into another. */
function followInGraph(origin) {
  const routine = lineage(selection.node).find((node) => node.routine)?.routine;
  if (routine && origin !== "graph") byId("routine").value = routine;
  if (!byId("graphs").hidden) showGraph();
}

function linked(event) {
  const [kind, id] = event.target.closest("a")?.href.baseVal.split("-") ?? [];
  return kind === "#node" ? { node: nodes[id] } : { symbol: symbols[id] };
}

graph.canvas.addEventListener("click", (event) => {
  event.preventDefault();
  const { node, symbol } = linked(event);
  if (node) selectNode(node, "graph", null);
  else if (symbol) selectSymbol(symbol, "graph");
});
graph.canvas.addEventListener("dblclick", (event) => {
  const routine = linked(event).node?.routine;
  if (!routine) return;
  if (!PER_ROUTINE.has(byId("view").value)) byId("view").value = "cfg";
  byId("routine").value = routine;
  showGraph();
});
graph.canvas.addEventListener("pointermove", (event) => {
  if (event.buttons === 1) graph.canvas.scrollBy(-event.movementX, -event.movementY);
});
graph.canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  setZoom(graph.zoom * (event.deltaY < 0 ? 1.15 : 1 / 1.15));
});

byId("routine").append(new Option("The whole file", ""));
for (const [name] of contents.routines) byId("routine").append(new Option(name, name));
byId("view").onchange = byId("routine").onchange = showGraph;
byId("larger").onclick = () => setZoom(graph.zoom * 1.25);
byId("smaller").onclick = () => setZoom(graph.zoom / 1.25);
byId("fit").onclick = () =>
  setZoom(Math.min(graph.canvas.clientWidth / graph.width, graph.canvas.clientHeight / graph.height));
selection.listeners.push(followInGraph);
