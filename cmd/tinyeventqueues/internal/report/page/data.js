
// This file and tables.js follow the script of package pageparts, in one module.

const data = JSON.parse(byId("data").textContent);
const total = data.summary.events;
const byDisposition = countByDisposition(data.summary.fates);
const dispositions = [...byDisposition.keys()];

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
