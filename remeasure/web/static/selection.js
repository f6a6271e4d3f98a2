// The inbox's rows: which one is in focus, which are selected, and which are being saved.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all("#bulk li");
const idsOf = (box) => box.value.split(" ").filter(Boolean);

// A group's ids may lie on other pages, so the checkboxes only show this.
const selected = new Set();
let saving = new Set();
// The row that a key selected because nothing else was. It is unselected if the key is abandoned.
let implied = null;
let lastFocused = { id: null, at: 0 };

const isFree = (id) => !saving.has(id);
const onPage = () => all("#bulk li :enabled").map((box) => box.value);
export const focusedRow = () => document.activeElement.closest("#bulk li");
export const chosen = () => [...selected];

export function show(nowSaving = saving) {
  saving = nowSaving;
  const label = document.querySelector("#selected");
  const boxes = all("#bulk section [type=checkbox]:enabled");
  const listed = new Set(boxes.flatMap(idsOf));
  for (const id of selected) if (!listed.has(id) || !isFree(id)) selected.delete(id);
  if (!label) return;
  const tick = (box, ids) => {
    const free = ids.filter(isFree);
    box.checked = free.length > 0 && free.every((id) => selected.has(id));
    box.indeterminate = !box.checked && free.some((id) => selected.has(id));
  };
  for (const box of boxes) tick(box, idsOf(box));
  tick(document.querySelector("#all"), onPage());
  for (const row of rows()) row.ariaBusy = !isFree(row.dataset.id);
  const elsewhere = selected.size - onPage().filter((id) => selected.has(id)).length;
  label.textContent = selected.size ? `${selected.size.toLocaleString("en")} selected` : "Select all";
  if (elsewhere) label.textContent += `, ${elsewhere.toLocaleString("en")} of them on other pages`;
}

export function clear() {
  selected.clear();
  implied = null;
  show();
}

export function implyFocusedRow() {
  const box = focusedRow()?.querySelector(":enabled");
  if (selected.size || !box || !isFree(box.value)) return;
  implied = box.value;
  selected.add(implied);
  show();
}

export function abandon() {
  document.querySelector("#bulk")?.reset();
  if (implied) clear();
  else show();
}

// The nearest row in that direction that is not being saved.
function rowFrom(element, step) {
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const free = rows().filter((row) => isFree(row.dataset.id));
  return free.filter((row) => element.compareDocumentPosition(row) & side).at(step > 0 ? 0 : -1);
}

const focus = (row) => row?.querySelector("a").focus();
const lastFocusedRow = () => rows().find((row) => row.dataset.id === lastFocused.id);

export function move(step) {
  const from = document.activeElement.closest("#bulk li, .group") ?? lastFocusedRow();
  focus(from ? rowFrom(from, step) : rowFrom(document.querySelector("header"), 1));
}

// After the last row the focus stays, so that a second key cannot decide a row that was skipped.
export function movePast(ids) {
  const decided = new Set(ids);
  const last = rows().findLast((row) => decided.has(row.dataset.id));
  if (last) focus(rowFrom(last, 1) ?? last);
}

// Focuses the row that last had the focus or, if that has gone, the one that has taken its place.
export function restoreFocus() {
  if (!lastFocused.id) return;
  focus(lastFocusedRow() ?? rows()[lastFocused.at] ?? rows().at(-1));
  document.querySelector(".empty")?.focus();
}

function rememberFocus() {
  const row = focusedRow();
  if (row) lastFocused = { id: row.dataset.id, at: rows().indexOf(row) };
}

// An address's fragment may focus a row before this file has loaded, so keys remember it too.
document.addEventListener("keydown", rememberFocus);
document.addEventListener("focusin", ({ target }) => {
  if (implied && target.matches("#bulk li a")) abandon();
  rememberFocus();
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("#bulk [type=checkbox]")) return;
  implied = null;
  for (const id of target.id === "all" ? onPage() : idsOf(target)) {
    if (target.checked) selected.add(id);
    else selected.delete(id);
  }
  show();
});
