
// This file draws the page, and so comes after the others.

byId("headline").textContent = `${plural(total, "event")} became ${plural(data.summary.turns, "turn")}`;
if (total === 0) {
  document.querySelector("main").remove();
} else {
  [drawRecord, drawTiles, drawCharts, drawSources, drawLanes, drawLeftOut, drawList].forEach((draw) => draw());
  addEventListener("hashchange", drawList);
  addEventListener("resize", drawCharts);
  byId("search").addEventListener("input", (e) => setFilter({ ...currentFilter(), q: e.target.value || undefined, page: undefined }));
}
