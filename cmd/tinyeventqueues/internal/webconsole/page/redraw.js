// The console refreshes while a person reads it. These functions change only what differs,
// so that the focus, open rows and selected text stay where they are.
import { fill } from "./parts.js";

const drawnFrom = new WeakMap(); // the JSON of the data that each node shows
const rowKeys = new WeakMap();
const controlsOf = (node) => [...node.querySelectorAll("a, button, summary, [tabindex]")];

// whenChanged calls draw, unless node already shows data. If the focus is in node, it
// goes to the control that takes the same position.
export function whenChanged(node, data, draw) {
  const json = JSON.stringify(data);
  if (drawnFrom.get(node) === json) return;
  drawnFrom.set(node, json);
  const focused = controlsOf(node).indexOf(document.activeElement);
  draw();
  controlsOf(node)[focused]?.focus({ preventScroll: true });
}

// show makes children the content of node, unless it has the same already.
export function show(node, ...children) {
  const wanted = fill(node.cloneNode(), {}, ...children);
  whenChanged(node, wanted.innerHTML, () => node.replaceChildren(...wanted.childNodes));
}

// showRows gives list a row for each item, or else the empty state. An item keeps its
// row for as long as its key is listed.
export function showRows(list, items, { key, newRow, content, empty }) {
  const existing = new Map([...list.children].map((row) => [rowKeys.get(row), row]));
  const rows = items.map((item) => {
    const row = existing.get(key(item)) ?? newRow(item);
    existing.delete(key(item));
    rowKeys.set(row, key(item));
    show(row, content(item));
    return row;
  });
  if (!rows.length) return showEmpty(list, empty);

  const hadFocus = list.contains(document.activeElement);
  for (const row of existing.values()) row.remove();
  rows.forEach((row, i) => list.children[i] === row || list.insertBefore(row, list.children[i]));
  if (hadFocus && !list.contains(document.activeElement)) focusHeading(list);
}

function showEmpty(list, empty) {
  if (list.firstChild?.isEqualNode(empty)) return;
  if (list.contains(document.activeElement)) focusHeading(list);
  list.replaceChildren(empty);
}

// focusHeading gives the keyboard a place to go on from, at the top of the view that node is in.
export const focusHeading = (node) => node.closest("main").querySelector("h1").focus({ preventScroll: true });
