// The turns view shows what waits for the agent.
import { call } from "./api.js";
import { emptyState } from "./controls.js";
import { byId, figures, html, number, plural } from "./parts.js";
import { show, showRows } from "./redraw.js";
import { shortTime } from "./times.js";

// These are the places in Stats.held where an event waits before it is in a turn.
const places = {
  ingress: "To be looked at",
  buffer: "For more in the same conversation",
  classify: "For the classifier",
  cadence: "For their lane's next round, a budget or the end of quiet hours",
  digest: "For the next digest",
};

function stateOf({ waiting }) {
  if (waiting.place === "host") return "with the agent now";
  return waiting.until_ms ? `due at ${shortTime(waiting.until_ms)}` : "ready to send";
}

const turnContent = (turn) => [
  html("span", { class: "note" }, shortTime(turn.since_ms)),
  html("div", {},
    html("span", {}, html("b", {}, turn.lane), turn.conversation_key && ` · ${turn.conversation_key}`),
    html("span", { class: "note" },
      [plural(turn.events, "event"), stateOf(turn), turn.attempts && `${plural(turn.attempts, "attempt")} spent`].filter(Boolean).join(" · ")),
    turn.last_error && html("span", { class: "problem" }, turn.last_error),
    html("pre", { tabindex: 0 }, turn.summary)),
];

export const load = () => call("ListTurns");

export function draw({ turns, total }, stats) {
  showRows(byId("turn-list"), turns, {
    key: (turn) => turn.turn_id, newRow: () => html("div", { class: "row" }), content: turnContent,
    empty: emptyState("No turn is waiting", "A turn shows here while the agent is working on it, busy or down."),
  });
  show(byId("turn-count"), total > turns.length && `These are the first ${number(turns.length)} of ${plural(total, "turn")}.`);

  const held = Object.entries(places).filter(([place]) => stats.held[place]);
  byId("held-section").hidden = !held.length;
  show(byId("held"), held.map(([place, why]) => html("tr", {}, html("td", {}, why), figures(number(stats.held[place])))));
}
