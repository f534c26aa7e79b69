// This part of the overview charts the last hour's events, and the turns that they became.
import { call } from "./api.js";
import { toneOf, tones } from "./events.js";
import { byId, drawTimeline, legend, number } from "./parts.js";
import { show, whenChanged } from "./redraw.js";
import { wallClock } from "./times.js";

const minuteMS = 6e4, minutes = 60;
const mostEvents = 1000;
// So many events cost the server more than Stats does, so they are fetched less often.
const keepMS = 10_000;

let loaded = { events: [] }, loadedAt = 0;

// fetchLastHour asks for as many events as it wants, and the server gives a page at a time.
async function fetchLastHour() {
  const query = { since_ms: Date.now() - minutes * minuteMS }, events = [];
  do {
    const page = await call("ListEvents", { ...query, limit: mostEvents - events.length });
    events.push(...page.events);
    query.before = page.events.length ? page.next : undefined;
  } while (query.before && events.length < mostEvents);
  return { events, isCut: Boolean(query.before) };
}

export async function loadLastHour() {
  if (!loaded.events.length || Date.now() - loadedAt > keepMS) {
    loaded = await fetchLastHour();
    loadedAt = Date.now();
  }
  return loaded;
}

function barsOf(events) {
  const first = Math.floor(Date.now() / minuteMS) - minutes + 1;
  const bars = Array.from({ length: minutes }, (_, i) => ({ at: wallClock((first + i) * minuteMS), events: 0, turns: 0, ends: {} }));
  const barAt = (ms) => bars[Math.min(Math.max(Math.floor(ms / minuteMS) - first, 0), minutes - 1)];
  const turnTimes = new Map();
  for (const e of events) {
    const bar = barAt(e.arrived_at_ms), tone = toneOf(e);
    bar.events++;
    bar.ends[tone] = (bar.ends[tone] ?? 0) + 1;
    if (tone === "delivered" || tone === "digest") turnTimes.set(e.outcome.turn_id, e.outcome.at_ms);
  }
  for (const ms of turnTimes.values()) barAt(ms).turns++;
  return bars;
}

export function drawLastHour({ events, isCut }) {
  const chart = byId("timeline"), width = chart.parentNode.clientWidth;
  const timeline = { step: minuteMS, label_step: 10 * minuteMS, bars: barsOf(events) };
  const present = tones.filter((tone) => timeline.bars.some((bar) => bar.ends[tone]));
  show(byId("timeline-note"), isCut
    ? `Only the latest ${number(mostEvents)} events are drawn, with the turns that they became.`
    : "Events by their time of arrival, and the turns that they became, each on its own scale.");
  whenChanged(chart, [width, timeline], () => drawTimeline(chart, width, timeline, present));
  show(byId("legend"), legend(present));
}
