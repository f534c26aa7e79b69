
// The page's scripts follow that of package pageparts, in one module. This one reads the data.

const data = JSON.parse(byId("data").textContent);
const total = data.summary.events;
const byDisposition = countByDisposition(data.summary.fates);
const dispositions = [...byDisposition.keys()];

// recordedName names what a journal says really happened, which may be nothing.
const recordedName = (disposition) => disposition || "no outcome recorded";
