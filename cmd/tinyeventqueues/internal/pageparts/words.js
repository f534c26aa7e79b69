
// These functions write numbers and times for people to read.

export const number = (n) => n.toLocaleString("en-US");
export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const cut = (text, n) => ([...text].length > n ? [...text].slice(0, n - 1).join("") + "…" : text);

export function percent(part, whole) {
  const share = (100 * part) / whole;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

export function duration(ms) {
  const [size, unit] = [[864e5, "d"], [36e5, "h"], [6e4, "min"], [1e3, "s"]].find(([size]) => ms >= size) ?? [1, "ms"];
  return `${number(Math.round((10 * ms) / size) / 10)}\u00a0${unit}`;
}

// stamp writes a time as "2027-01-15 08:00:00".
export function stamp(ms) {
  const date = new Date(ms);
  return date.getUTCFullYear() <= 9999 ? date.toISOString().slice(0, 19).replace("T", " ") : "far in the future";
}

// meanings explains each disposition, in the order in which they are shown.
export const meanings = {
  delivered: "given to the agent in full",
  digest: "summed up in a digest",
  context: "not said to the agent",
  dropped: "refused or withdrawn",
  duplicate: "sent before",
  dead: "given up on",
};
