// The dead letters view lets a person read, redrive and purge the turns that were given up on.
import { call } from "./api.js";
import { action, confirmed, emptyState, Pager } from "./controls.js";
import { byId, factList, html, number, plural } from "./parts.js";
import { showRows } from "./redraw.js";
import { shortTime } from "./times.js";

const pageSize = 50;
const pager = new Pager(byId("dead-pager"), "Older", "Newer");
const summaries = new Map(); // of the listed letters that have been opened, by id
let listed = [];

export const count = (stats) => stats.queues.at(-1).dead;
const letters = (n) => plural(n, "dead letter");

// redrive takes a list of ids, or nothing for every letter.
async function redrive(ids) {
  const { redriven } = await call("RedriveAll", { ids });
  return `Queued ${letters(redriven)} for the agent again.`;
}

// purge always names its letters, so that one that nobody has seen yet is never deleted.
async function purge(ids) {
  const warning = "The agent will never get these events. This cannot be undone.";
  if (!await confirmed(`Purge ${letters(ids.length)}?`, warning, "Delete for good")) return "";
  const { purged } = await call("PurgeDead", { ids });
  return `Purged ${letters(purged)}.`;
}

// A letter's turn can be large, so it is fetched only when its row is opened. The server
// gives a turn no summary unless it can read all of its events.
async function readLetter(id) {
  const summary = await call("GetDead", { id }).then(
    ({ turn }) => turn.summary ?? "This turn has no summary, because the store is damaged and not all of its events can be read.",
    (error) => `The turn could not be read: ${error.message}`);
  summaries.set(id, summary);
  drawRows();
}

function titleOf({ events }) {
  if (!events.length) return "No readable event";
  return `${plural(events.length, "event")} from ${[...new Set(events.map((e) => e.source))].join(", ")}`;
}

function letterContent(letter) {
  return [
    html("summary", {},
      html("span", { class: "note" }, letter.at_ms && shortTime(letter.at_ms)),
      html("div", {}, html("span", {}, titleOf(letter)), html("span", { class: "note" }, letter.reason)),
      html("span", { class: "key dead" }, letter.origin.split(".").at(-1))),
    factList([
      ["Turn", html("pre", { tabindex: 0 }, summaries.get(letter.id) ?? "Reading…")], ["Reason", letter.reason],
      ["Last error", letter.last_error !== letter.reason && letter.last_error], ["Attempts", number(letter.attempt)], ["Id", letter.id],
    ]),
    html("div", { class: "actions" },
      html("button", { click: action(() => redrive([letter.id])) }, "Redrive this turn"),
      html("button", { class: "problem", click: action(() => purge([letter.id])) }, "Purge this turn")),
  ];
}

function drawRows() {
  showRows(byId("dead-list"), listed, {
    key: (letter) => letter.id,
    newRow: ({ id }) => html("details", { toggle: ({ target }) => target.open && readLetter(id) }),
    content: letterContent,
    empty: emptyState("No dead letters", "A turn comes here if the agent rejects it or keeps failing on it, or if it has waited for days."),
  });
}

byId("redrive-all").addEventListener("click", action(() => redrive()));
byId("purge-page").addEventListener("click", action(() => purge(listed.map((letter) => letter.id))));

export const enter = () => pager.reset();

export async function load() {
  const page = await call("ListDead", { limit: pageSize, after: pager.cursor });
  if (page.dead.length || !pager.cursor) return page;
  pager.reset(); // This page has been emptied, but earlier ones may still have letters.
  return load();
}

export function draw(page, stats) {
  listed = page.dead;
  for (const id of summaries.keys()) {
    if (!listed.some((letter) => letter.id === id)) summaries.delete(id);
  }
  drawRows();
  byId("dead-actions").hidden = !listed.length;
  pager.update(page.next, listed.length > 0 && `${number(listed.length)} of ${letters(count(stats))}.`);
}
