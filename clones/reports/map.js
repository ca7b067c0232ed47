// The files on a circle, joined by curves as thick as the code that they share.

const MOST_FILES = 60;
const RADIUS = 158;
const LONGEST_LABEL = 14;

function shape(tag, attributes, tip) {
  const made = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (tip) made.appendChild(shape("title", {})).append(tip);
  return made;
}

function sharedLines(shown) {
  const ties = new Map();
  for (const { members } of shown) {
    for (const member of members.slice(1)) {
      const pair = [members[member.like].file, member.file].sort((a, b) => a - b);
      const tie = ties.get(`${pair}`) ?? { pair, lines: 0 };
      tie.lines += member.end - member.start + 1;
      ties.set(`${pair}`, tie);
    }
  }
  return [...ties.values()];
}

function busiestFiles(ties) {
  const totals = new Map();
  for (const { pair, lines } of ties) {
    for (const file of new Set(pair)) totals.set(file, (totals.get(file) ?? 0) + lines);
  }
  const busiest = [...totals].sort((a, b) => b[1] - a[1]).slice(0, MOST_FILES);
  return busiest.map(([file]) => file).sort((a, b) => files[a].path.localeCompare(files[b].path, "en"));
}

function drawMap(shown, choose) {
  const ties = sharedLines(shown);
  const order = busiestFiles(ties);
  const angles = new Map(order.map((file, at) => [file, (2 * Math.PI * (at + 0.5)) / order.length - Math.PI / 2]));
  const point = (angle, radius) => `${radius * Math.cos(angle)} ${radius * Math.sin(angle)}`;
  const drawn = ties.filter(({ pair }) => pair.every((file) => angles.has(file)));
  const most = drawn.reduce((lines, tie) => Math.max(lines, tie.lines), 1);
  const curves = drawn.map(({ pair, lines }) => {
    const [from, to] = pair.map((file) => angles.get(file));
    const spread = from === to ? 0.12 : 0;
    const pull = RADIUS * 0.75 * Math.abs(Math.cos((from - to) / 2));
    const d = `M${point(from, RADIUS)}C${point(from - spread, pull)} ${point(to + spread, pull)} ${point(to, RADIUS)}`;
    const tip = `${[...new Set(pair)].map(fileName).join(" and ")}: ${counted(lines, "line")}`;
    return [shape("path", { d, "stroke-width": 1 + 7 * Math.sqrt(lines / most) }, tip), pair];
  });
  const labels = order.map((file) => {
    const degrees = (angles.get(file) * 180) / Math.PI;
    const isLeft = degrees > 90;
    const transform = `rotate(${degrees}) translate(${RADIUS + 6}) rotate(${isLeft ? 180 : 0})`;
    const label = shape("text", { transform, "text-anchor": isLeft ? "end" : "start" }, files[file].path);
    const name = fileName(file);
    label.append(name.length > LONGEST_LABEL ? `…${name.slice(1 - LONGEST_LABEL)}` : name);
    return [label, [file]];
  });
  fill(byId("map"), [...curves, ...labels].map(([made, its]) => {
    made.dataset.files = its;
    made.onclick = () => choose(its);
    return made;
  }));
}

function markOnMap({ members }) {
  const current = new Set(members.map((member) => `${member.file}`));
  for (const member of members.slice(1)) {
    current.add(`${[members[member.like].file, member.file].sort((a, b) => a - b)}`);
  }
  for (const made of byId("map").children) made.classList.toggle("current", current.has(made.dataset.files));
}

