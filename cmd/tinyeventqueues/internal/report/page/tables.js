
const pageSize = 50;
const meanings = {
  delivered: "reached the agent",
  digest: "summed up in a digest",
  context: "kept as background",
  dropped: "refused or withdrawn",
  duplicate: "sent before",
  dead: "given up on",
};

function drawTiles() {
  byId("period").textContent = `${stamp(0)} to ${stamp(data.arrived.at(-1))} UTC · ${plural(sources.length, "source")}`;
  byId("tiles").append(...dispositions.map((d) => html("div", { class: "tile" },
    html("span", { class: `key ${d}` }, d),
    html("b", {}, number(byDisposition.get(d))),
    html("span", { class: "note" }, `${percent(byDisposition.get(d), total)} ${meanings[d]}`))));
}

const figures = (...texts) => texts.map((text) => html("td", { class: "n" }, text));

function drawSources() {
  const filtered = (source) => source.events - (source.ends.get("delivered") ?? 0);
  const noisiest = [...sources].sort((a, b) => filtered(b) - filtered(a)).slice(0, 10);
  byId("sources").append(...noisiest.map((source) => html("tr", {},
    html("td", {}, html("button", { class: "link", title: source.name, click: () => listEvents({ source: source.name }) }, source.name)),
    ...figures(number(source.events), percent(filtered(source), source.events), number(source.turns.size)),
    html("td", {}, html("div", { class: "bar" }, ...dispositions.filter((d) => source.ends.has(d)).map((d) => {
      const part = html("i", { class: d, title: `${d}: ${number(source.ends.get(d))}` });
      part.style.flexGrow = source.ends.get(d);
      return part;
    }))))));
}

function drawLanes() {
  byId("lanes").append(...data.summary.lanes.map((lane) => html("tr", {},
    html("td", {}, lane.lane),
    ...figures(number(lane.turns), number(lane.events)),
    ...figures(...[lane.median_delay_ms, lane.p95_delay_ms, lane.max_delay_ms].map((ms) => (lane.events ? duration(ms) : "–"))))));
}

let folded;

// matching returns the events that pass a filter. Each word is looked for once
// in each distinct text, not once for each event.
function matching(filter) {
  let found = Array.from({ length: total }, (_, i) => i);
  for (const name of ["source", "disposition", "cause"]) {
    if (name in filter) found = found.filter((i) => field(name, i) === filter[name]);
  }
  const fold = (text) => words(text.toLowerCase());
  const columns = Object.entries(data.texts).filter(([name]) => name !== "turn").map(([, column]) => column);
  for (const word of (filter.q ?? "").split(/\s+/).filter(Boolean).map(fold)) {
    folded ??= data.strings.map(fold);
    const hit = folded.map((text) => text.includes(word));
    found = found.filter((i) => columns.some((column) => hit[column[i]]));
  }
  return found;
}

function eventRow(i) {
  const of = (name) => field(name, i);
  const facts = [
    ["Why", of("why")], ["Text", of("text")], ["Event", `${of("source")} ${of("id")}`], ["Kind", of("kind")],
    ["Sender", of("sender")], ["Conversation", of("conversation")], ["Score", of("score")], ["Rules", of("rules")],
    ["Put off for", of("deferred")], ["Turn", of("turn")], ["Delay", of("turn") && duration(data.delay[i])],
  ].filter(([, value]) => value);
  return html("details", {},
    html("summary", {},
      html("span", { class: "note" }, stamp(data.arrived[i]).replace(/^\d+-/, "")),
      html("span", {}, of("source")),
      html("span", {}, of("sender")),
      html("span", { dir: "auto" }, of("text") || `(${of("kind")})`),
      html("span", { class: `key ${of("disposition")}` }, `${of("disposition")} `, html("span", { class: "note" }, words(of("cause"))))),
    html("dl", {}, ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])));
}

function drawChips(filter) {
  const chip = (tone, label, pressed, change) =>
    html("button", { class: `key ${tone}`, "aria-pressed": pressed, click: () => setFilter({ ...filter, ...change, page: undefined }) }, label);
  byId("chips").replaceChildren(
    ...dispositions.map((d) => chip(d, d, filter.disposition === d, { disposition: filter.disposition === d ? undefined : d, cause: undefined })),
    ...["cause", "source"].filter((name) => name in filter).map((name) => chip("source", `${cut(filter[name], 30)} ×`, true, { [name]: undefined })));
}

function drawList() {
  const filter = currentFilter(), found = matching(filter);
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(Math.max(parseInt(filter.page, 10) || 1, 1), pages);
  const first = (page - 1) * pageSize, shown = found.slice(first, first + pageSize);
  if (document.activeElement !== byId("search")) byId("search").value = filter.q ?? "";
  drawChips(filter);
  byId("list").replaceChildren(...shown.map(eventRow));
  byId("count").textContent = shown.length
    ? `${number(first + 1)}–${number(first + shown.length)} of ${plural(found.length, "event")}` : "No event matches.";
  for (const [id, target] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = target < 1 || target > pages;
    byId(id).onclick = () => setFilter({ ...filter, page: target });
  }
}

byId("headline").textContent = `${plural(total, "event")} became ${plural(data.summary.turns, "turn")}`;
if (total === 0) {
  document.querySelector("main").remove();
} else {
  [drawTiles, drawFlow, drawTimeline, drawSources, drawLanes, drawList].forEach((draw) => draw());
  addEventListener("hashchange", drawList);
  byId("search").addEventListener("input", (e) => setFilter({ ...currentFilter(), q: e.target.value || undefined, page: undefined }));
}
