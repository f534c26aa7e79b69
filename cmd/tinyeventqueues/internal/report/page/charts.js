
// The charts show where the events went, and when.

function drawCharts() {
  const width = byId("flow").parentNode.clientWidth;
  drawFlow(byId("flow"), width, { sources: data.sources, fates: data.summary.fates }, listEvents);
  drawTimeline(byId("timeline"), width, data.timeline, dispositions);
  byId("legend").replaceChildren(...legend(dispositions));
}
