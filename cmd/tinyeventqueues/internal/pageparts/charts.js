
// A chart narrower than this is drawn for a phone.
const narrowChart = 700;

// flowGraph returns three columns of nodes, and the links between them. count is the
// number of all sources, if that is known.
function flowGraph({ sources: { busiest, rest, count }, fates }) {
  const left = busiest.map((s) => ({ ...s, label: s.name, tone: "source", filter: { source: s.name } }));
  if (rest) left.push({ ...rest, label: count ? plural(count - busiest.length, "other source") : "other sources", tone: "source" });
  const middle = [...countByDisposition(fates)].map(([d, events]) => ({ label: d, tone: d, events, filter: { disposition: d } }));
  const right = fates.map(({ disposition, cause, events }) => (
    { label: words(cause), tone: disposition, events, filter: { disposition, cause } }));
  const links = middle.flatMap((node) => [
    ...left.filter((s) => s.ends[node.tone]).map((s) => ({ from: s, to: node, events: s.ends[node.tone] })),
    ...right.filter((r) => r.tone === node.tone).map((r) => ({ from: node, to: r, events: r.events })),
  ]);
  return { columns: [left, middle, right], links };
}

// countByDisposition sums fates, each of which is {disposition, cause, events}.
export function countByDisposition(fates) {
  const counts = new Map();
  for (const { disposition, events } of fates) counts.set(disposition, (counts.get(disposition) ?? 0) + events);
  return counts;
}

// asButton returns the attributes that make part of a chart work as a button, by mouse and by keyboard.
function asButton(click) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault(); // The space bar would scroll the page.
    click();
  };
  return { role: "button", tabindex: 0, click, keydown };
}

// drawFlow draws events on their way from sources to fates. Each source is {name, events, ends},
// where ends counts by disposition. Selecting a node calls select with a filter for its events.
// A node whose filter canSelect refuses is only a label.
export function drawFlow(chart, width, flow, select, canSelect = () => true) {
  const graph = flowGraph(flow), narrow = width < narrowChart;
  // A phone has no room for the column of causes.
  const columns = graph.columns.slice(0, narrow ? 2 : 3);
  const links = graph.links.filter(({ to }) => columns.flat().includes(to));
  const columnX = (narrow ? [0.46, 0.63] : [0.21, 0.495, 0.78]).map((share) => share * width);
  const total = flow.fates.reduce((sum, fate) => sum + fate.events, 0);
  // A source's name and its count must fit to the left of the first column, at about 7.5 pixels a character.
  const labelLength = Math.min(24, Math.floor((columnX[0] - 15) / 7.5) - number(total).length);
  const bar = 10, gap = 10, labelHeight = 14, scale = 220 / total;
  const slot = (node) => Math.max(node.events * scale, labelHeight) + gap;
  const heights = columns.map((nodes) => nodes.reduce((sum, node) => sum + slot(node), 0));
  const height = Math.max(...heights);
  columns.forEach((nodes, c) => {
    let y = (height - heights[c]) / 2;
    for (const node of nodes) {
      node.x = columnX[c];
      node.middle = y + slot(node) / 2;
      node.enter = node.leave = node.middle - (node.events * scale) / 2;
      y += slot(node);
    }
  });

  const ribbons = links.map(({ from, to, events }) => {
    const x0 = from.x + bar, x1 = to.x, x = (x0 + x1) / 2, y0 = from.leave, y1 = to.enter, h = Math.max(events * scale, 1);
    from.leave += events * scale;
    to.enter += events * scale;
    const d = `M${x0} ${y0}C${x} ${y0} ${x} ${y1} ${x1} ${y1}v${h}C${x} ${y1 + h} ${x} ${y0 + h} ${x0} ${y0 + h}z`;
    return svg("path", { class: `ribbon ${to.tone}`, d }, svg("title", {}, `${from.label} → ${to.label}: ${plural(events, "event")}`));
  });
  const nodes = columns.flatMap((column, c) => column.map((node) => {
    const h = Math.max(node.events * scale, 2);
    const button = node.filter && canSelect(node.filter) && asButton(() => select(node.filter));
    return svg("g", { class: `node ${node.tone}`, ...button },
      svg("title", {}, `${node.label}: ${percent(node.events, total)} of all events`),
      svg("rect", { x: node.x, y: node.middle - h / 2, width: bar, height: h, rx: 2 }),
      svg("text", { x: c ? node.x + bar + 8 : node.x - 8, y: node.middle + 4.5, "text-anchor": c ? "start" : "end" },
        svg("tspan", {}, cut(node.label, labelLength)), svg("tspan", { class: "soft", dx: 7 }, number(node.events))));
  }));
  fill(chart, { viewBox: `0 0 ${width} ${height}` }, ribbons, nodes);
}

// roundUp returns a round, even number that is at least n.
function roundUp(n) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(n / 2.5)));
  return Math.max(2, Math.ceil(n / unit) * unit);
}

// drawTimeline draws events above turns. Each bucket is {at, events, turns, ends}, where
// ends counts its events by tone. The tones are stacked in the order given.
export function drawTimeline(chart, width, { step, label_step: labelStep, bars: buckets }, tones) {
  const left = width < narrowChart ? 36 : 56, pitch = (width - left) / buckets.length, barWidth = Math.min(pitch * 0.8, 48);
  const marks = [];

  // panel draws a titled scale for one count, and returns the height of one unit.
  const panel = (count, base, height, lines) => {
    const top = roundUp(Math.max(...buckets.map((b) => b[count])));
    marks.push(svg("text", { class: "axis", x: left, y: base - height - 7 }, `${count} per ${duration(step)}`));
    for (const share of lines) {
      const y = base - share * height;
      marks.push(svg("line", { x1: left, x2: width, y1: y, y2: y }),
        svg("text", { class: "axis", x: left - 8, y: y + 4, "text-anchor": "end" }, number(top * share)));
    }
    return height / top;
  };
  const eventBase = 170, eventUnit = panel("events", eventBase, 150, [0, 0.5, 1]);
  const turnBase = 260, turnUnit = panel("turns", turnBase, 56, [0, 1]);

  const long = step * buckets.length > 864e5;
  // A narrow chart leaves out some labels, so that each has this many pixels.
  const labelWidth = 85, labelEvery = labelStep * Math.ceil(labelWidth / ((labelStep / step) * pitch));
  buckets.forEach((bucket, i) => {
    const x = left + (i + 0.5) * pitch;
    const bar = (tone, y, height) => svg("rect", { class: tone, x: x - barWidth / 2, y, width: barWidth, height });
    let y = eventBase;
    const stack = tones.filter((d) => bucket.ends[d]).map((d) => {
      const height = bucket.ends[d] * eventUnit;
      return bar(d, (y -= height), height);
    });
    const when = stamp(bucket.at);
    marks.push(svg("g", {}, svg("title", {}, `${when}: ${plural(bucket.events, "event")}, ${plural(bucket.turns, "turn")}`),
      ...stack, bar("turns", turnBase - bucket.turns * turnUnit, bucket.turns * turnUnit)));
    if (bucket.at % labelEvery === 0 && x < width - 40) {
      const label = labelStep >= 864e5 ? when.slice(0, 10) : when.slice(long ? 5 : 11, labelStep < 6e4 ? 19 : 16);
      marks.push(svg("text", { class: "axis", x, y: turnBase + 18, "text-anchor": "middle" }, label));
    }
  });
  fill(chart, { viewBox: `0 0 ${width} ${turnBase + 30}` }, marks);
}

export const legend = (tones) => tones.map((tone) => html("span", { class: `key ${tone}` }, tone));
