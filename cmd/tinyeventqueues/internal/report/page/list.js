
// The list shows the events that pass the filter, a page at a time.

const pageSize = 50;

function drawLeftOut() {
  if (!data.left_out.length) return byId("left-out").remove();
  const counts = data.left_out.map((f) => `${number(f.events)} ${f.disposition} (${words(f.cause)})`).join(", ");
  byId("left-out").textContent = `This list has ${number(data.events.length)} of the ${plural(total, "event")}: the earliest of each outcome. ` +
    `It leaves out ${counts}. The charts and tables count every event, and replay --json gives every outcome.`;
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
