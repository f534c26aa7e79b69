// This part of the overview charts the last hour's events, and the turns that they became.
import { call } from "./api.js";
import { toneOf, tones } from "./events.js";
import { byId, drawTimeline, legend, number } from "./parts.js";
import { show, whenChanged } from "./redraw.js";
import { wallClock } from "./times.js";

const minuteMS = 6e4, minutes = 60;
const mostEvents = 500; // the server's largest page
// So large a page costs the server more than Stats does, so it is fetched less often.
const keepMS = 10_000;

let page, loadedAt = 0;

export async function loadLastHour() {
  if (!page?.events.length || Date.now() - loadedAt > keepMS) {
    page = await call("ListEvents", { since_ms: Date.now() - minutes * minuteMS, limit: mostEvents });
    loadedAt = Date.now();
  }
  return page.events;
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

export function drawLastHour(events) {
  const chart = byId("timeline"), width = chart.parentNode.clientWidth;
  const timeline = { step: minuteMS, label_step: (width < 700 ? 20 : 10) * minuteMS, bars: barsOf(events) };
  const present = tones.filter((tone) => timeline.bars.some((bar) => bar.ends[tone]));
  show(byId("timeline-note"), events.length === mostEvents
    ? `Only the latest ${number(mostEvents)} events are drawn, with the turns that they became.`
    : "Events by their time of arrival, and the turns that they became, each on its own scale.");
  whenChanged(chart, [width, timeline], () => drawTimeline(chart, width, timeline, present));
  show(byId("legend"), legend(present));
}
