// The actions that are not yet known to be saved. They are kept in the browser's storage, so that
// whichever page is open when one fails can say so. An action is "unsent", "queued" or "failed".
const KEY = `outbox ${document.body.dataset.project}`;
const NO_ANSWER = "No answer came. Is `remeasure review` still running?";
const LONGEST_DELAY_MS = 60_000;

export const listeners = { changed() {}, async saved() {}, failed() {} };
export const actions = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");

function store(list) {
  localStorage.setItem(KEY, JSON.stringify(list));
  listeners.changed();
}

const update = (id, changes) => store(actions().map((it) => (it.id === id ? { ...it, ...changes } : it)));
export const remove = (id) => store(actions().filter((it) => it.id !== id));

export function add(action) {
  const id = crypto.randomUUID();
  store([...actions(), { ...action, id, state: "unsent", madeAt: Date.now() }]);
  resume();
  return id;
}

function fail(action, error) {
  update(action.id, { state: "failed", error });
  listeners.failed(action);
}

function errorIn(text) {
  const page = new DOMParser().parseFromString(text, "text/html");
  return (page.querySelector("#error") ?? page.body).textContent;
}

// Leaving a page breaks its requests too. That is no failure, and the next page carries on.
async function request(address, options, tries = 3) {
  try {
    const response = await fetch(address, options);
    return { status: response.status, text: await response.text() };
  } catch {
    await new Promise((resolve) => setTimeout(resolve, 500));
    return tries > 1 ? request(address, options, tries - 1) : { status: 0, text: NO_ANSWER };
  }
}

async function send(action) {
  // One that a tab left behind long ago is only asked about. Others may have decided since.
  if (Date.now() - action.madeAt < LONGEST_DELAY_MS) {
    const { status, text } = await request(`/queued/${action.id}${action.path}`, {
      method: "POST",
      body: new URLSearchParams(action.body),
      referrer: action.page,
      // Browsers finish only small requests after their page has gone.
      keepalive: action.body.length < 60_000,
    });
    if (status !== 202) return fail(action, errorIn(text));
  }
  update(action.id, { state: "queued" });
  awaitAll();
}

async function awaitOutcome(action) {
  const { status, text } = await request(`/queued/${action.id}`);
  if (status === 202) return;
  if (status !== 200) return fail(action, errorIn(text));
  const { location, page } = JSON.parse(text);
  if (!location) return fail(action, errorIn(page));
  try {
    await listeners.saved(action, location);
  } finally {
    remove(action.id);
  }
}

// One request at a time keeps the actions in order, and leaves connections free for pages.
function oneByOne(state, step) {
  let running = false;
  return async () => {
    if (running) return;
    running = true;
    try {
      for (let next; (next = actions().find((it) => it.state === state)); ) await step(next);
    } finally {
      running = false;
    }
  };
}

const sendAll = oneByOne("unsent", send);
const awaitAll = oneByOne("queued", awaitOutcome);

export function resume() {
  sendAll();
  awaitAll();
}
