// The silences view lists, adds and removes silences.
import { call } from "./api.js";
import { action, emptyState } from "./controls.js";
import { byId, html } from "./parts.js";
import { show, showRows } from "./redraw.js";
import { localTime } from "./times.js";

// These are the fields by which a silence matches events, and what the list calls them.
const matchers = { source: "source", conversation_key: "conversation", sender: "sender" };
const form = byId("silence-form");

async function add() {
  const { hours, ...texts } = Object.fromEntries(new FormData(form));
  const given = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text.trim()]).filter(([, text]) => text));
  const matchesSomething = Object.keys(matchers).some((name) => given[name]);
  show(byId("silence-problem"), !matchesSomething && "Say what to silence: a source, a conversation or a sender.");
  if (!matchesSomething) {
    form.elements.source.focus();
    return "";
  }
  const { silence } = await call("AddSilence", { silence: { ...given, until_ms: Date.now() + hours * 36e5 } });
  form.reset();
  return `Silenced until ${localTime(silence.until_ms)}.`;
}

async function remove(id) {
  const { removed } = await call("RemoveSilence", { id });
  return removed ? "The silence is removed." : "That silence had already ended.";
}

const silenceContent = (silence) => [
  html("div", {},
    html("span", {}, Object.entries(matchers).filter(([name]) => silence[name]).flatMap(([name, label], i) =>
      [html("span", { class: "note" }, `${i ? " and " : ""}${label} `), html("bdi", {}, silence[name])])),
    html("span", { class: "note" }, `Until ${localTime(silence.until_ms)}`, silence.comment && ` · ${silence.comment}`)),
  html("button", { "aria-label": `Remove silence ${silence.id}`, click: action(() => remove(silence.id)) }, "Remove"),
];

form.addEventListener("submit", action(add));

// enter fills the form from the address, where the link of an event puts its source and conversation.
export function enter(filter) {
  for (const name of Object.keys(matchers)) form.elements[name].value = filter[name] ?? "";
  show(byId("silence-problem"));
}

export const load = () => call("ListSilences");

export function draw({ silences }, stats) {
  showRows(byId("silence-list"), silences, {
    key: (silence) => silence.id, newRow: () => html("div", { class: "row" }), content: silenceContent,
    empty: emptyState("Nothing is silenced", "Add a silence for planned work, or for a source that will be noisy for a while."),
  });
  show(byId("known-sources"), Object.keys(stats.by_source ?? {}).map((value) => html("option", { value })));
}
