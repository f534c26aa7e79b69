// This file shows the view that the address names, and keeps it fresh.
//
// A view is a module with two functions. load(filter) fetches what the view needs beyond
// Stats, and draw(loaded, stats, filter) shows it. A view may also have enter(filter),
// which runs when the address changes.
import { currentAddress } from "./address.js";
import { call, isStandby, signOut, Unreachable } from "./api.js";
import * as dead from "./dead.js";
import * as events from "./events.js";
import * as overview from "./overview.js";
import { byId, html, number } from "./parts.js";
import { focusHeading, show } from "./redraw.js";
import * as silences from "./silences.js";
import { localTime } from "./times.js";
import * as turns from "./turns.js";

const views = new Map(Object.entries({ overview, events, turns, dead, silences }));
const refreshMS = 3000;

let shown; // the name of the view on the screen
let timer, latestRefresh, answeredAt;

const banner = (tone, title, ...text) => html("p", { class: `banner ${tone}` }, html("b", {}, title), ...text);

function showAgent({ agent }) {
  show(byId("agent"), agent && banner(agent.state === "down" ? "dropped" : "digest",
    `The agent is ${agent.state}`,
    html("a", { href: "#turns" }, "Its turns are waiting"), ", and will be sent again.",
    html("span", { class: "note" }, `Since ${localTime(agent.since_ms)}`, agent.last_error && ` · ${agent.last_error}`)));
}

function showStandby(standby) {
  show(byId("standby"), standby && banner("context", "This server is a standby",
    "It takes webhooks, and shows the same events. Another instance delivers the turns, and this one takes over if that stops."));
}

function showFailure(error) {
  const age = answeredAt && `What you see is from ${localTime(answeredAt)}. `;
  show(byId("connection"), error instanceof Unreachable
    ? banner("dropped", "The server is not answering", age, "Check that serve is running. This page keeps trying.")
    : banner("dropped", `The server could not answer: ${error.message}`, age, "This page keeps trying."));
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return; // A tab that nobody looks at costs the server nothing.
  const thisRefresh = (latestRefresh = Symbol());
  const view = views.get(shown), { filter } = currentAddress();
  const { stats, loaded, standby, error } = await Promise.all([call("Stats"), view.load(filter), isStandby()])
    .then(([stats, loaded, standby]) => ({ stats, loaded, standby }), (error) => ({ error }));
  if (thisRefresh !== latestRefresh) return; // The person has moved on, so this answer is out of date.

  timer = setTimeout(refresh, refreshMS);
  document.body.classList.toggle("stale", Boolean(error));
  if (error) return showFailure(error);
  answeredAt = Date.now();
  show(byId("connection"));
  showStandby(standby);
  showAgent(stats);
  show(byId("dead-count"), dead.count(stats) > 0 && number(dead.count(stats)));
  view.draw(loaded, stats, filter);
}

function navigate() {
  const { view, filter } = currentAddress(), before = shown;
  shown = views.has(view) ? view : "overview";
  for (const name of views.keys()) {
    const link = document.querySelector(`nav a[href="#${name}"]`);
    link.ariaCurrent = name === shown ? "page" : null;
    byId(`${name}-view`).hidden = name !== shown;
    if (name === shown) document.title = `${link.firstChild.textContent} · tinyeventqueues`;
  }
  if (before && before !== shown) {
    scrollTo(0, 0);
    focusHeading(byId(`${shown}-view`));
  }
  views.get(shown).enter?.(filter);
  refresh();
}

byId("sign-out").addEventListener("click", signOut);
addEventListener("hashchange", navigate);
addEventListener("refresh", refresh);
document.addEventListener("visibilitychange", refresh);
navigate();
