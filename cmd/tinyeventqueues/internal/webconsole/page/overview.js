// The overview shows the flow of events, the lanes and today's spend.
import { addressOf } from "./address.js";
import { count as countDead } from "./dead.js";
import { drawLastHour, loadLastHour } from "./last-hour.js";
import { byId, drawFlow, figures, html, meanings, number, percent, plural, tile } from "./parts.js";
import { show, whenChanged } from "./redraw.js";
import { drawSpend } from "./spend.js";
import { roughly } from "./times.js";

const sourcesInFlow = 7;
const endings = ["delivered", "digest", "context", "dropped", "dead"];
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

// Stats counts reasons apart from dispositions. A reason that is not listed here is for a drop.
// A test of package ledger compares this table with its endings.
const dispositionOfReason = {
  turn: "delivered", unaddressed: "context", host_rejected: "dead", max_attempts: "dead",
  rate_limited: "digest", habituated: "digest", noise: "digest", lane_overflow: "digest", over_budget: "digest",
};

function fatesOf({ by_reason: byReason = {} }) {
  return Object.entries(byReason)
    .map(([reason, events]) => ({ disposition: dispositionOfReason[reason] ?? "dropped", cause: reason === "turn" ? "in a turn" : reason, events }))
    .sort((a, b) => endings.indexOf(a.disposition) - endings.indexOf(b.disposition) || b.events - a.events);
}

// Stats counts the sources beyond its limit together under "*". They join the rest, whose number is then unknown.
function sourcesOf({ by_source: { "*": unnamed, ...named } = {} }) {
  const all = Object.entries(named).map(([name, ends]) => ({ name, ends, events: sum(ends) })).sort((a, b) => b.events - a.events);
  const others = all.slice(sourcesInFlow).map((source) => source.ends).concat(unnamed ?? []);
  const ends = Object.fromEntries(endings.map((d) => [d, sum(others.map((counts) => counts[d]))]));
  return { busiest: all.slice(0, sourcesInFlow), rest: others.length > 0 && { ends, events: sum(ends) }, count: unnamed ? undefined : all.length };
}

// canList reports whether ListEvents can give a filter's events and no others. It has no
// filter for a reason, and takes a source as a glob that ignores letter case.
function canList({ source, cause }, { by_source: bySource }) {
  if (!source) return !cause;
  return !source.includes("*") && !Object.keys(bySource).some((other) => other !== source && other.toLowerCase() === source.toLowerCase());
}

function waitingNote({ held, oldest_waiting_ms: oldestMS }) {
  if (held.digest) return `${number(held.digest)} of them for the next digest`;
  return sum(held) ? `the oldest for ${roughly(oldestMS)}` : "nothing is pending";
}

function drawFates(stats) {
  const settled = sum(stats.outcomes), waiting = sum(stats.held);
  show(byId("tiles"),
    tile("waiting", "waiting", number(waiting), waitingNote(stats)),
    endings.map((d) => tile(d, d, number(stats.outcomes[d]), `${percent(stats.outcomes[d], settled || 1)} ${meanings[d]}`)));

  byId("flow-section").hidden = settled === 0;
  const chart = byId("flow"), width = chart.parentNode.clientWidth, flow = { sources: sourcesOf(stats), fates: fatesOf(stats) };
  const listEvents = (filter) => location.assign(addressOf("events", filter));
  if (settled) whenChanged(chart, [width, flow], () => drawFlow(chart, width, flow, listEvents, (filter) => canList(filter, stats)));
}

function drawLanes({ queues }) {
  // The first queue is ingress, and the last holds the dead letters.
  show(byId("lanes"), queues.slice(1, -1).map((lane) =>
    html("tr", {}, html("td", {}, lane.queue.split(".").at(-1)), figures(...[lane.delayed, lane.ready, lane.leased].map(number)))));
}

// agentNote describes an agent that is neither busy nor down. One that is has a banner on every view.
function agentNote(stats) {
  const dead = countDead(stats), hasTakenTurns = stats.outcomes.delivered + stats.outcomes.digest > 0;
  if (dead) {
    return html("span", { class: "key dead" }, "The agent is up, but ", html("a", { href: "#dead" }, plural(dead, "turn")), " could not be delivered.");
  }
  return hasTakenTurns
    ? html("span", { class: "key delivered" }, "The agent is taking its turns.")
    : html("span", { class: "key waiting" }, "The server is running. The agent has not taken a turn yet.");
}

export function enter() {
  const now = Date.now();
  const event = {
    event_id: `hello-${now}`, source: "channel:terminal", conversation_key: "hello", sender: { id: "me" },
    kind: "message", is_direct: true, addressed_to_agent: true, text: "Hello, agent", received_at_ms: now,
  };
  show(byId("first-command"), [
    `curl ${location.origin}/v1/Ingest`, `-H "Authorization: Bearer $TINYEVENTQUEUES_TOKEN"`, `-d '${JSON.stringify({ events: [event] })}'`,
  ].join(" \\\n  "));
  show(byId("first-hook"), `${location.origin}/hooks/gh`);
}

export const load = loadLastHour;

export function draw(lastHour, stats) {
  const isNew = stats.accepted === 0, today = stats.spend.total;
  byId("first-event").hidden = !isNew;
  byId("figures").hidden = isNew;
  show(byId("headline"), isNew ? "No event has arrived yet" : `${plural(today.turns, "turn")} today, about ${plural(today.tokens, "token")}`);
  show(byId("agent-well"), !stats.agent && agentNote(stats));
  if (isNew) return;
  drawFates(stats);
  drawSpend(stats.spend);
  drawLanes(stats);
  drawLastHour(lastHour);
}
