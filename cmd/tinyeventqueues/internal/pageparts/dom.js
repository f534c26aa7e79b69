// These functions are the only way that a page makes elements. They parse no markup,
// so users' text always stays text.

// A control code could hide or reorder the words around it. Tabs and line ends are harmless.
const controlCodes = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const visible = (text) =>
  text.replaceAll("\r\n", "\n").replace(controlCodes, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`);

// fill gives a node its attributes, and replaces its children. A function is a listener
// for the event of that name. A child that is false or missing is left out.
export function fill(node, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.replaceChildren(...children.flat().filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, ...children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);
export const byId = (id) => document.getElementById(id);
