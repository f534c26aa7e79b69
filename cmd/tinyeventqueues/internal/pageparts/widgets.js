
// A tone is the class that gives an element a disposition's colour.

// tile shows one figure. Without a tone, its label has no coloured mark.
export const tile = (tone, label, figure, note) => html("div", { class: "tile" },
  html("span", { class: tone ? `key ${tone}` : "" }, label), html("b", {}, figure), html("span", { class: "note" }, note));

// figures returns table cells that are aligned for numbers.
export const figures = (...texts) => texts.map((text) => html("td", { class: "n" }, text));

// shareBar shows counts side by side. It takes pairs of a tone and a count.
export const shareBar = (counts) => html("div", { class: "bar" }, counts.filter(([, count]) => count).map(([tone, count]) => {
  const part = html("i", { class: tone, title: `${tone}: ${number(count)}` });
  part.style.flexGrow = count;
  return part;
}));

// factList takes pairs of a name and a value, and leaves out those that have no value.
export const factList = (facts) =>
  html("dl", {}, facts.filter(([, value]) => value).flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));

// chip is a button that turns a filter on or off.
export const chip = (tone, label, pressed, click) => html("button", { class: `key ${tone}`, "aria-pressed": pressed, click }, label);
