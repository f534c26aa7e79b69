
const pageSize = 50;

function drawTiles() {
  byId("period").textContent = `${stamp(data.timeline.first)} to ${stamp(data.timeline.last)} UTC · ${plural(data.sources.count, "source")}`;
  byId("tiles").append(
    ...[...byDisposition].map(([d, events]) => tile(d, d, number(events), `${percent(events, total)} ${meanings[d]}`)),
    tile("", "tokens, estimated", number(data.summary.tokens), `in summaries; ${number(data.summary.json_tokens)} as JSON`));
}

function drawCharts() {
  const width = byId("flow").parentNode.clientWidth;
  drawFlow(byId("flow"), width, { sources: data.sources, fates: data.summary.fates }, listEvents);
  drawTimeline(byId("timeline"), width, data.timeline, dispositions);
  byId("legend").replaceChildren(...legend(dispositions));
}

function drawSources() {
  const filtered = (source) => source.events - (source.ends.delivered ?? 0);
  byId("sources").append(...data.sources.noisiest.map((source) => html("tr", {},
    html("td", {}, html("button", { class: "link", title: source.name, click: () => listEvents({ source: source.name }) }, source.name)),
    ...figures(number(source.events), percent(filtered(source), source.events), number(source.turns)),
    html("td", {}, shareBar(dispositions.map((d) => [d, source.ends[d]]))))));
}

function drawLanes() {
  byId("lanes").append(...data.summary.lanes.map((lane) => html("tr", {},
    html("td", {}, lane.lane),
    ...figures(number(lane.turns), number(lane.events)),
    ...figures(...[lane.median_delay_ms, lane.p95_delay_ms, lane.max_delay_ms].map((ms) => (lane.events ? duration(ms) : "–"))),
    ...figures(number(lane.tokens)))));
}

// drawRecord sets what a journal says really happened beside the replay.
function drawRecord() {
  if (!data.record) return byId("record").remove();
  const differ = data.record.filter((c) => c.recorded !== c.replayed).reduce((sum, c) => sum + c.events, 0);
  byId("record-note").textContent = differ
    ? `The journal does not agree with this replay on ${plural(differ, "event")}. The rest of this page shows the replay.`
    : "The journal agrees with this replay on the disposition of every event.";
  byId("record-rows").append(...data.record.map(({ recorded, replayed, events }) => html("tr", {},
    html("td", {}, html("button", {
      class: `link key ${recorded || "source"}`,
      click: () => listEvents({ recorded: recordedName(recorded), disposition: replayed }),
    }, recordedName(recorded))),
    html("td", {}, html("span", { class: `key ${replayed}` }, replayed)),
    ...figures(number(events)))));
}

function drawLeftOut() {
  if (!data.left_out.length) return byId("left-out").remove();
  const counts = data.left_out.map((f) => `${number(f.events)} ${f.disposition} (${words(f.cause)})`).join(", ");
  byId("left-out").textContent = `This list has ${number(data.events.length)} of the ${plural(total, "event")}: the earliest of each outcome. ` +
    `It leaves out ${counts}. The charts and tables count every event, and replay --json gives every outcome.`;
}

const fold = (text) => words(text.toLowerCase());
let searchTexts;

// matching returns the listed events that pass a filter.
function matching(filter) {
  const terms = (filter.q ?? "").split(/\s+/).filter(Boolean).map(fold);
  if (terms.length) {
    searchTexts ??= data.events.map(({ turn, arrived, delay, ...texts }) => fold(Object.values(texts).join("\n")));
  }
  return data.events.filter((e, i) =>
    ["source", "disposition", "cause"].every((name) => !(name in filter) || e[name] === filter[name]) &&
    (!("recorded" in filter) || recordedName(e.recorded) === filter.recorded) &&
    terms.every((term) => searchTexts[i].includes(term)));
}

function eventRow(e) {
  const really = data.record && [recordedName(e.recorded), e.recorded && `(${words(e.recorded_reason ?? "")})`, e.recorded_why].filter(Boolean).join(" ");
  const facts = [
    ["Really", really], [data.record ? "In the replay" : "Why", e.why], ["Text", e.text], ["Event", `${e.source} ${e.id}`], ["Kind", e.kind],
    ["Sender", e.sender], ["Conversation", e.conversation], ["Score", e.score], ["Rules", e.rules],
    ["Put off for", e.deferred], ["Turn", e.turn], ["Delay", e.turn && duration(e.delay)],
  ];
  const differs = data.record && e.recorded !== e.disposition;
  return html("details", {},
    html("summary", {},
      html("span", { class: "note" }, stamp(e.arrived).replace(/^\d+-/, "")),
      html("span", { class: "origin" }, e.source),
      html("span", { class: "origin" }, e.sender),
      html("span", { class: "text", dir: "auto" }, e.text || `(${e.kind})`),
      html("span", { class: `key ${e.disposition}` }, `${e.disposition} `,
        differs ? html("b", {}, e.recorded ? `really ${e.recorded}` : "not recorded") : html("span", { class: "note" }, words(e.cause)))),
    factList(facts));
}

function drawChips(filter) {
  const apply = (change) => () => setFilter({ ...filter, ...change, page: undefined });
  const chips = byId("chips"), focused = [...chips.children].indexOf(document.activeElement);
  chips.replaceChildren(
    ...dispositions.map((d) => chip(d, d, filter.disposition === d, apply({ disposition: filter.disposition === d ? undefined : d, cause: undefined }))),
    ...["cause", "source", "recorded"].filter((name) => name in filter).map((name) => chip("source", `${cut(filter[name], 30)} ×`, true, apply({ [name]: undefined }))));
  chips.children[focused]?.focus({ preventScroll: true }); // The keyboard keeps its place.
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
    ? `${number(first + 1)}–${number(first + shown.length)} of ${plural(found.length, "event")}` : "No listed event matches.";
  for (const [id, target] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = target < 1 || target > pages;
    byId(id).onclick = () => setFilter({ ...filter, page: target });
  }
}

byId("headline").textContent = `${plural(total, "event")} became ${plural(data.summary.turns, "turn")}`;
if (total === 0) {
  document.querySelector("main").remove();
} else {
  [drawRecord, drawTiles, drawCharts, drawSources, drawLanes, drawLeftOut, drawList].forEach((draw) => draw());
  addEventListener("hashchange", drawList);
  addEventListener("resize", drawCharts);
  byId("search").addEventListener("input", (e) => setFilter({ ...currentFilter(), q: e.target.value || undefined, page: undefined }));
}
