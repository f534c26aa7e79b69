"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const total = data.summary.events;
const dispositions = [...new Set(data.summary.fates.map((f) => f.disposition))];

// fill gives a node its attributes and children. A string becomes a text node,
// which is the only way that users' text enters the page.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

const number = (n) => n.toLocaleString("en-US");
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const cut = (text, n) => ([...text].length > n ? [...text].slice(0, n - 1).join("") + "…" : text);

function percent(part, whole) {
  const share = (100 * part) / whole;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

function duration(ms) {
  const [size, unit] = [[864e5, "d"], [36e5, "h"], [6e4, "min"], [1e3, "s"]].find(([size]) => ms >= size) ?? [1, "ms"];
  return `${number(Math.round((10 * ms) / size) / 10)} ${unit}`;
}

// stamp writes a time as "2027-01-15 08:00:00".
function stamp(ms) {
  const date = new Date(ms);
  return date.getUTCFullYear() <= 9999 ? date.toISOString().slice(0, 19).replace("T", " ") : "far in the future";
}

// bump adds n to a map's count for key.
const bump = (counts, key, n = 1) => counts.set(key, (counts.get(key) ?? 0) + n);

const byDisposition = new Map();
for (const fate of data.summary.fates) bump(byDisposition, fate.disposition, fate.events);

// recordedName names what a journal says really happened, which may be nothing.
const recordedName = (disposition) => disposition || "no outcome recorded";

// The list's filter lives in the address, so that a view can be bookmarked.
const currentFilter = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function setFilter(filter) {
  const set = Object.entries(filter).filter(([, value]) => value !== undefined);
  location.replace(`#${new URLSearchParams(set.length ? set : { all: "" })}`);
}

function listEvents(filter) {
  setFilter(filter);
  byId("events").scrollIntoView({ behavior: "smooth" });
}
