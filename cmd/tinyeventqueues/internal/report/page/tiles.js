
// The tiles give the totals of the replay.

function drawTiles() {
  byId("period").textContent = `${stamp(data.timeline.first)} to ${stamp(data.timeline.last)} UTC · ${plural(data.sources.count, "source")}`;
  byId("tiles").append(
    ...[...byDisposition].map(([d, events]) => tile(d, d, number(events), `${percent(events, total)} ${meanings[d]}`)),
    tile("", "tokens, estimated", number(data.summary.tokens), `in summaries; ${number(data.summary.json_tokens)} as JSON`));
}
