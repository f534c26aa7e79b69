// The events view lists recent events with the reason for each one's fate, and takes feedback.
import { addressOf, currentAddress } from "./address.js";
import { call } from "./api.js";
import { action, emptyState, Pager } from "./controls.js";
import { byId, chip, cut, factList, html, plural, words } from "./parts.js";
import { show, showRows } from "./redraw.js";
import { localTime, shortTime } from "./times.js";

export const tones = ["waiting", "delivered", "digest", "context", "dropped", "dead"];
const pending = ["accepted", "deferred"];
const typingPauseMS = 200;

export function toneOf({ outcome }) {
  if (!outcome) return "forgotten";
  return pending.includes(outcome.disposition) ? "waiting" : outcome.disposition;
}

const keyOf = (e) => JSON.stringify(e.event);
const pager = new Pager(byId("event-pager"), "Newer", "Older");
let listed = { events: [] }; // the page on the screen, and the query that it answers

async function mark(e, important) {
  const { learned, unknown } = await call("Feedback", { feedback: [{ event: e.event, important }] });
  if (unknown?.length) return "That event is too old to learn from.";
  if (!learned) return "Nothing changed. The event has that mark already, or has nothing to teach, as with a person's message to the agent.";
  // An open row may have left the server's first page, and then no refresh brings its mark.
  listed.events = listed.events.map((other) => (keyOf(other) === keyOf(e) ? { ...other, important } : other));
  return important ? "Events like that one will count for more." : "Events like that one will count for less.";
}

function markButton(e, important) {
  const [tone, label] = important ? ["delivered", "Important"] : ["digest", "Unimportant"];
  return chip(tone, label, e.important === important, action(() => mark(e, important)));
}

const markOf = (e) => "important" in e && html("b", {}, e.important ? "Marked important. " : "Marked unimportant. ");

function scoreOf({ outcome, terms = {} }) {
  const parts = Object.entries(terms).map(([name, points]) => `${words(name)} ${points}`).join(", ");
  return outcome?.score !== undefined && (parts ? `${outcome.score}, from ${parts}` : String(outcome.score));
}

function eventContent(e) {
  const { outcome, event: { source, event_id: id } } = e;
  return [
    html("summary", {},
      html("span", { class: "note" }, shortTime(e.arrived_at_ms)),
      html("div", { class: "origin" }, html("span", {}, source), html("span", { class: "note" }, e.sender)),
      html("div", {}, html("span", { dir: "auto" }, e.text || `(${e.kind}, text not kept)`), html("span", { class: "note why" }, markOf(e), e.why)),
      html("span", { class: `key ${toneOf(e)}` }, toneOf(e))),
    factList([
      ["Why", e.why], ["Text", e.text], ["Event", `${source} ${id}`], ["Kind", e.kind], ["Sender", e.sender],
      ["Conversation", e.conversation_key], ["Score", scoreOf(e)], ["Rules", outcome?.rules?.join(", ")],
      ["Put off for", outcome?.deferred?.map(words).join(", ")], ["Due", e.waiting?.until_ms && localTime(e.waiting.until_ms)],
      ["Lane", outcome?.lane], ["Turn", outcome?.turn_id], ["Last error", e.last_error],
    ]),
    html("div", { class: "actions" }, markButton(e, true), markButton(e, false),
      html("a", { href: addressOf("silences", { source, conversation_key: e.conversation_key }) }, "Silence this conversation"),
      e.dead_letter && html("a", { href: "#dead" }, "See the dead letters")),
  ];
}

const changeFilter = (change) => location.replace(addressOf("events", { ...currentAddress().filter, ...change }));

let typing;
byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => currentAddress().view === "events" && changeFilter({ q: target.value }), typingPauseMS);
});

export function enter({ q = "", source, disposition }) {
  pager.reset();
  if (document.activeElement !== byId("search")) byId("search").value = q;
  show(byId("chips"),
    tones.map((tone) => chip(tone, tone, tone === disposition, () => changeFilter({ disposition: tone === disposition ? "" : tone }))),
    source && chip("source", `${cut(source, 30)} ×`, true, () => changeFilter({ source: "" })));
}

export async function load({ q, source, disposition }) {
  const dispositions = disposition === "waiting" ? pending : disposition && [disposition];
  const query = { search: q, source, dispositions, before: pager.cursor };
  return { ...await call("ListEvents", query), query: JSON.stringify(query) };
}

function emptyList(stats, filter) {
  if (Object.keys(filter).length) {
    return emptyState("No recent event matches", "Try fewer words, or ", html("a", { href: "#events" }, "list them all"), ".");
  }
  if (stats.accepted) return emptyState("No recent events", "Events are listed for up to seven days.");
  return emptyState("No event has arrived yet", html("a", { href: "#overview" }, "The overview shows how to send one."));
}

export function draw(page, stats, filter) {
  // While an event is open, no row comes or goes, so that its buttons do not move under the pointer.
  const paused = page.query === listed.query && byId("event-list").querySelector("[open]");
  const fresh = new Map(page.events.map((e) => [keyOf(e), e]));
  const events = paused ? listed.events.map((e) => fresh.get(keyOf(e)) ?? e) : [...fresh.values()];
  listed = { ...(paused ? listed : page), events };
  showRows(byId("event-list"), events, { key: keyOf, newRow: () => html("details", {}), content: eventContent, empty: emptyList(stats, filter) });
  pager.update(listed.next, events.length > 0 &&
    `${plural(events.length, "event")}, the newest first.${paused ? " New ones show once no event is open." : ""}`);
}
