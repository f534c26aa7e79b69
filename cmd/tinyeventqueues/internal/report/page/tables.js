
// The tables count events by source, by lane, and by what a journal says of them.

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
