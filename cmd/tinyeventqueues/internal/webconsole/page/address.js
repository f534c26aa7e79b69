// The view and its filter live in the address, as in "#events?source=ci", so that they
// can be bookmarked and the Back button works.

export function currentAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view, filter: Object.fromEntries(new URLSearchParams(query)) };
}

export function addressOf(view, filter) {
  const query = String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value)));
  return query ? `#${view}?${query}` : `#${view}`;
}
