// Keyboard shortcuts, and form submission without a reload. Every page also works without this file.
import * as outbox from "./outbox.js";
import * as selection from "./selection.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const FIELDS = "textarea, select, input:not([type=checkbox], [type=hidden])";
const DECIDING_KEYS = ["a", "d", "r", "s"];
const UNDOABLE = ["accepted", "dismissed", "confirmed"];
const toast = document.querySelector("#toast");
const undo = document.querySelector("#undo");
// The form and the typed values of each action that was made on this page.
const madeHere = new Map();
let fading;
let lastForm;
let changedElsewhere = false;

function say(text, { failed = false, lasting = false } = {}) {
  clearTimeout(fading);
  toast.textContent = text;
  toast.classList.toggle("failed", failed);
  if (!lasting) fading = setTimeout(() => say("", { lasting: true }), 6000);
}

const typedIn = (within) => all(FIELDS, within).map((field) => [field, field.value]);
// After the page is replaced, a field's successor has its id.
const successor = (field) => (field.id && document.getElementById(field.id)) || field;

// Keeps what the reviewer has typed, opened and focused in the meantime. Gives the page's message.
async function reload(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (new URL(response.url).pathname !== location.pathname) location.replace(response.url);
  const main = document.querySelector("main");
  const typed = typedIn(main).filter(([field, value]) => value !== field.defaultValue);
  const opened = all("details[open] > summary", main).map((it) => it.textContent);
  const focused = document.activeElement;
  main.replaceWith(page.querySelector("main"));
  for (const [field, value] of typed) successor(field).value = value;
  for (const it of all("main summary")) it.parentElement.open ||= opened.includes(it.textContent);
  selection.show();
  successor(focused).focus({ preventScroll: true });
  if (main.contains(focused) && !successor(focused).isConnected) selection.restoreFocus();
  return page.querySelector("#toast").textContent;
}

outbox.listeners.saved = async (action, address) => {
  const made = madeHere.get(action.id);
  const here = location.pathname;
  const isOutdated =
    document.querySelector("#filters") ||
    action.path === "/check" ||
    action.path.startsWith(`${here}/`) ||
    action.ids.includes(here.split("/").at(-1));
  let message = `Saved: ${action.label}.`;
  try {
    if (made || isOutdated) {
      const own = new URL(location);
      own.searchParams.set("done", new URL(address, location).searchParams.get("done"));
      const told = await reload(made ? address : own);
      if (made?.form || action.path === "/check") message = told;
    }
  } catch {
    message += " This page could not be brought up to date. Reload it.";
  }
  if (made?.form) made.form.ariaBusy = false;
  madeHere.delete(action.id);
  say(message);
};

outbox.listeners.failed = (action) => {
  const { form, typed = [] } = madeHere.get(action.id) ?? {};
  for (const [field, value] of typed) {
    const now = successor(field);
    if (!now.value || now.matches("select") || now.value === now.defaultValue) now.value = value;
  }
  if (form) form.ariaBusy = false;
  if (sessionStorage.getItem("undo")?.includes(action.id)) offerUndo(null);
  say("");
  // The page's warning names a file that stopped the check. If no page comes, the notice says why.
  if (action.path === "/check") reload(location.href).catch(() => {});
};

function failureNotice(action) {
  const notice = document.querySelector("#failure").content.firstElementChild.cloneNode(true);
  const fields = new URLSearchParams(action.body);
  notice.dataset.action = action.id;
  if (action.path === "/check") notice.querySelector("b").textContent = "Failed:";
  Object.assign(notice.querySelector("a"), { href: action.page, textContent: action.label });
  notice.querySelector("q").textContent = fields.get("reason") ?? fields.get("text");
  notice.querySelector("pre").textContent = action.error;
  notice.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    outbox.remove(action.id);
    if (target.value === "retry") start(action, {}, "Trying again…");
  });
  return notice;
}

outbox.listeners.changed = () => {
  const failed = outbox.actions().filter((it) => it.state === "failed");
  const pending = outbox.actions().filter((it) => it.state !== "failed");
  selection.show(new Set(pending.flatMap((it) => it.ids)));
  // A screen reader announces the notices each time that they are replaced.
  const shown = all("#failures > *").map((it) => it.dataset.action);
  if (String(shown) === String(failed.map((it) => it.id))) return;
  document.querySelector("#failures").replaceChildren(...failed.map(failureNotice));
};

function offerUndo(last) {
  sessionStorage.setItem("undo", JSON.stringify(last));
  undo.hidden = !last;
  undo.title = last ? `Take back: ${last.label}` : "";
}

function start(action, made, doing) {
  const id = outbox.add(action);
  madeHere.set(id, made);
  const decision = new URLSearchParams(action.body).get("decision");
  if (decision) offerUndo(UNDOABLE.includes(decision) ? { id, ids: action.ids, label: action.label } : null);
  say(doing, { lasting: true });
}

function submit(form, submitter) {
  const bulk = form.id === "bulk";
  const fields = new URLSearchParams(new FormData(form, submitter));
  const { pathname, search } = new URL(form.getAttribute("action"), location);
  // A finding's own page may send its key, but the inbox knows it by the id in that page's address.
  let ids = fields.has("finding") ? [location.pathname.split("/").at(-1)] : fields.getAll("ticket");
  if (bulk) {
    ids = selection.chosen();
    const isBusy = selection.focusedRow()?.ariaBusy === "true";
    const why = isBusy ? "That one is still being saved." : `Select at least one ${form.dataset.noun}.`;
    if (!ids.length) return say(why, { failed: true });
    fields.delete(form.dataset.noun);
    fields.set("ids", ids.join(" "));
    if (fields.get("decision") !== "dismissed") fields.delete("reason");
  }
  const verb = (submitter ?? form.querySelector("button")).firstChild.textContent.trim();
  const about = ids.length > 1 ? `${ids.length} ${form.dataset.noun}s` : (ids[0] ?? pathname.split("/")[2]);
  const action = {
    path: pathname + search,
    body: String(fields),
    page: location.pathname + location.search,
    label: about ? `${verb} ${about}` : verb,
    ids,
  };
  // This replaces an attempt that failed, unless that has text from another page, to be copied.
  for (const it of outbox.actions()) {
    const isSame = it.path === action.path && String(it.ids) === String(ids);
    if (it.state === "failed" && isSame && (ids.length || madeHere.has(it.id))) outbox.remove(it.id);
  }
  // The inbox's reason is never put back, where it could be sent for another row.
  const typed = bulk ? [] : typedIn(form);
  form.reset();
  form.ariaBusy = !bulk;
  lastForm = form;
  if (bulk) selection.clear();
  start(action, { form, typed }, form.dataset.doing);
  if (bulk) selection.movePast(ids);
  if (document.activeElement.matches(FIELDS)) document.activeElement.blur();
}

function undoLast() {
  const { ids, label } = JSON.parse(sessionStorage.getItem("undo"));
  const body = String(new URLSearchParams({ decision: "reopened", ids: ids.join(" ") }));
  const page = location.pathname + location.search;
  start({ path: "/decisions", body, page, label: `Undo “${label}”`, ids }, {}, "Taking it back…");
}

function fieldKey(event) {
  const { key, target } = event;
  if (key === "Escape") {
    target.blur();
    if (target.name === "reason") target.value = "";
    if (target.form?.id === "bulk") selection.abandon();
    selection.restoreFocus();
  }
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    target.form.requestSubmit(target.form.querySelector("button"));
  }
}

function listKey(key) {
  const row = selection.focusedRow();
  if (key === "j" || key === "k") selection.move(key === "j" ? 1 : -1);
  if (key === "x") row?.querySelector("input").click();
  if (key === "g") row?.closest("section").querySelector(".group input")?.click();
  if (key === "Escape" && !document.querySelector(":popover-open")) selection.clear();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") say("");
  if (target.matches(FIELDS)) return fieldKey(event);
  // Holding a key down may move the focus, but must not decide one ticket after another.
  const isHeld = event.repeat && DECIDING_KEYS.includes(key);
  if (event.ctrlKey || event.metaKey || event.altKey || isHeld) return;
  listKey(key);
  const control = all("[data-key]:not([hidden])").find((it) => it.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (DECIDING_KEYS.includes(key)) selection.implyFocusedRow();
  if (control.matches("a, button, summary, [type=checkbox]")) control.click();
  else control.focus();
});

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  // A double click counts once, but accept, dismiss and accept again are three decisions.
  const repeated = event.target === lastForm && lastForm.ariaBusy === "true";
  if (!repeated) submit(event.target, event.submitter);
});

// Tickets may have been decided in other tabs. A hidden tab leaves the outbox to the visible one.
function catchUp() {
  if (document.hidden) return;
  outbox.listeners.changed();
  outbox.resume();
  if (changedElsewhere && document.querySelector("#filters")) reload(location.href);
  changedElsewhere = false;
}

window.addEventListener("storage", () => {
  changedElsewhere = true;
  outbox.listeners.changed();
});
document.addEventListener("visibilitychange", catchUp);
// Going back must not show a ticket as it was before its decision.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
toast.addEventListener("click", () => say(""));
undo.addEventListener("click", undoLast);
offerUndo(JSON.parse(sessionStorage.getItem("undo")));
say(toast.textContent);
catchUp();
if (location.hash.startsWith("#open-")) document.getElementById(location.hash.slice(1))?.focus();
