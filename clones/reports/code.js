// Two members side by side, with the words that differ marked.

const WORD = /"[^"]*"|'[^']*'|[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*|\S/gu;
const LONGEST_COMPARED = 400;
const LONGEST_CONTEXT = 8;

class Side {
  constructor(member) {
    this.lines = files[member.file].lines;
    this.next = member.start;
    this.end = member.end;
    this.indent = Infinity;
    for (let at = member.start; at <= member.end; at++) {
      if (this.lines[at]) this.indent = Math.min(this.indent, this.lines[at].search(/[^ ]/));
    }
    this.marks = new Map();
    this.states = new Map();
  }

  // Columns count characters, and JavaScript counts halves of some.
  words([line, column, endLine, endColumn]) {
    const found = [];
    for (let at = line; at <= endLine; at++) {
      const text = this.lines[at] ?? "";
      const offset = (count) => Array.from(text).slice(0, count).join("").length;
      const from = at === line ? offset(column) : 0;
      const to = at === endLine ? offset(endColumn) : text.length;
      for (const word of text.slice(from, to).matchAll(WORD)) {
        found.push({ line: at, start: from + word.index, text: word[0] });
      }
    }
    return found;
  }

  note(place, state, words) {
    for (let at = place[0]; at <= place[2]; at++) {
      if (state !== "same" || !this.states.has(at)) this.states.set(at, state);
    }
    for (const { line, start, text } of words) {
      if (!this.marks.has(line)) this.marks.set(line, []);
      this.marks.get(line).push({ start, end: start + text.length, state });
    }
  }

  // The numbers of the lines that are not yet shown, up to this one.
  take(last) {
    const taken = [];
    while (this.next <= Math.min(last, this.end)) taken.push(this.next++);
    return taken;
  }

  line(number) {
    const text = this.lines[number];
    const shown = element("div", `line ${this.states.get(number) ?? "context"}`);
    shown.dataset.line = number;
    let done = this.indent;
    for (const { start, end, state } of (this.marks.get(number) ?? []).sort((a, b) => a.start - b.start)) {
      if (start < done) continue;
      const last = shown.lastChild;
      if (last?.className === state && !text.slice(done, start).trim()) last.append(text.slice(done, end));
      else shown.append(text.slice(done, start), element("mark", state, text.slice(start, end)));
      done = end;
    }
    shown.append(text.slice(done));
    return shown;
  }
}

// The words of each side that are outside a longest common subsequence.
function unshared(left, right) {
  if (Math.max(left.length, right.length) > LONGEST_COMPARED) return [left, right];
  const table = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  const equal = (i, j) => left[i].text === right[j].text;
  for (let i = left.length; i--; ) {
    for (let j = right.length; j--; ) {
      table[i][j] = equal(i, j) ? table[i + 1][j + 1] + 1 : Math.max(table[i + 1][j], table[i][j + 1]);
    }
  }
  const found = [[], []];
  let i = 0, j = 0;
  while (i < left.length && j < right.length) {
    if (equal(i, j)) i++, j++;
    else if (table[i + 1][j] >= table[i][j + 1]) found[0].push(left[i++]);
    else found[1].push(right[j++]);
  }
  return [found[0].concat(left.slice(i)), found[1].concat(right.slice(j))];
}

function markDifferences(sides, rows) {
  for (const [left, right, relation] of rows) {
    const places = [left, right];
    const state = left && right ? relation : "alone";
    const words = places.map((place, at) => (place && state !== "same" ? sides[at].words(place) : []));
    const marked = unshared(...words);
    places.forEach((place, at) => place && sides[at].note(place, state, marked[at]));
  }
}

function band(sides, numbers) {
  const cells = sides.map((side, at) => element("div", "", ...numbers[at].map((n) => side.line(n))));
  return element("div", "pair", ...cells);
}

// Long stretches with no statement, such as a data division, open on a click.
function context(sides, numbers) {
  const longest = Math.max(...numbers.map((some) => some.length));
  if (longest <= LONGEST_CONTEXT) return band(sides, numbers);
  const fold = element("button", "fold", `${counted(longest, "line")} with no statement`);
  fold.onclick = () => fold.replaceWith(band(sides, numbers));
  return fold;
}

function* sideBySide(left, right) {
  const sides = [new Side(left), new Side(right)];
  const { rows } = right;
  // Code that only does the same has no copy to be compared with word by word.
  if (right.kind === "semantic") {
    for (const row of rows) sides.forEach((side, at) => row[at] && side.note(row[at], "same", []));
  } else {
    markDifferences(sides, rows);
  }
  for (const row of rows) {
    const before = sides.map((side, at) => (row[at] ? side.take(row[at][0] - 1) : []));
    const own = sides.map((side, at) => (row[at] ? side.take(row[at][2]) : []));
    if (before.flat().length) yield context(sides, before);
    if (own.flat().length) yield band(sides, own);
  }
  yield context(sides, sides.map((side) => side.take(Infinity)));
}

