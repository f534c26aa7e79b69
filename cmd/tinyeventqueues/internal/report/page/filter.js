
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

const fold = (text) => words(text.toLowerCase());
let searchTexts;

// matching returns the listed events that pass a filter.
function matching(filter) {
  const terms = (filter.q ?? "").split(/\s+/).filter(Boolean).map(fold);
  if (terms.length) {
    searchTexts ??= data.events.map(({ turn, arrived, delay, ...texts }) => fold(Object.values(texts).join("\n")));
  }
  return data.events.filter((e, i) =>
    ["source", "disposition", "cause"].every((name) => !(name in filter) || e[name] === filter[name]) &&
    (!("recorded" in filter) || recordedName(e.recorded) === filter.recorded) &&
    terms.every((term) => searchTexts[i].includes(term)));
}
