// What the page shows, and how its elements are made. Users' text only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const { groups, files } = JSON.parse(byId("contents").textContent);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const fileName = (file) => files[file].path.split(/[\\/]/).pop();
const placeOf = (member) => `${fileName(member.file)}:${member.start}–${member.end}`;

