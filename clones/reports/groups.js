// The list of groups, its filters, and the keyboard.

let shown = [];
let current = -1;
let chosenFiles = [];

function passesFilters({ kind, saves, members }) {
  const wanted = byId("search").value.trim().toLowerCase();
  const isNamed = (member) => `${files[member.file].path} ${member.title}`.toLowerCase().includes(wanted);
  return [kind, ""].includes(byId("kind").value) && saves >= Number(byId("least").value) && members.some(isNamed);
}

function groupRow({ kind, saves, members }, at) {
  const names = [...new Set(members.map((member) => fileName(member.file)))];
  const row = element(
    "div", "group",
    element("span", "kind", kind),
    element("span", "", members[0].title),
    element("span", "", counted(saves, "line")),
    element("span", "quiet", `${members.length} in ${names.slice(0, 8).join(", ")}`),
  );
  row.role = "option";
  row.onclick = () => showGroup(at);
  return row;
}

function chooseFiles(chosen) {
  chosenFiles = [...new Set(chosen)];
  byId("chosen").hidden = !chosenFiles.length;
  byId("chosen").textContent = `${chosenFiles.map(fileName).join(" and ")} ✕`;
  listGroups();
}

function listGroups() {
  const passing = groups.filter(passesFilters);
  shown = passing.filter(({ members }) => chosenFiles.every((file) => members.some((m) => m.file === file)));
  drawMap(passing, chooseFiles);
  fill(byId("groups"), shown.map(groupRow));
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${counted(groups.length, "group")}`;
  byId("detail").hidden = !shown.length;
  showGroup(0);
}

function showGroup(at) {
  if (!shown[at]) return;
  const rows = byId("groups").children;
  rows[current]?.setAttribute("aria-selected", false);
  rows[(current = at)].setAttribute("aria-selected", true);
  rows[at].scrollIntoView({ block: "nearest" });
  const { members } = shown[at];
  const label = (member, n) => `${n + 2} of ${members.length}: ${placeOf(member)} (${member.kind})`;
  fill(byId("member"), members.slice(1).map((member, n) => element("option", "", label(member, n))));
  markOnMap(shown[at]);
  showMember(0);
}

function showMember(at) {
  const members = shown[current]?.members ?? [];
  const right = members[at + 1];
  if (at < 0 || !right) return;
  const left = members[right.like];
  byId("member").selectedIndex = at;
  byId("reason").textContent = `Score ${right.score.toFixed(2)}: ${right.reason}`;
  fill(byId("titles"), [left, right].map((member) => {
    const title = element("div", "", element("b", "", member.title), element("span", "quiet", placeOf(member)));
    title.title = files[member.file].path;
    return title;
  }));
  fill(byId("code"), sideBySide(left, right));
  byId("code").scrollTop = 0;
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

const KEYS = {
  ArrowDown: () => showGroup(current + 1),
  ArrowUp: () => showGroup(current - 1),
  ArrowRight: () => showMember(byId("member").selectedIndex + 1),
  ArrowLeft: () => showMember(byId("member").selectedIndex - 1),
};

document.onkeydown = (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select, #code");
  if (isTaken || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
};
for (const id of ["search", "kind", "least"]) byId(id).oninput = listGroups;
byId("member").onchange = () => showMember(byId("member").selectedIndex);
byId("chosen").onclick = () => chooseFiles([]);
byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
listGroups();
