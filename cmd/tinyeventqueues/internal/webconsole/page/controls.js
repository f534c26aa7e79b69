// These are the controls that several views use.
import { Unreachable } from "./api.js";
import { byId, fill, html } from "./parts.js";
import { show } from "./redraw.js";

const noticeMS = 8000;
let noticeTimer;

// refreshNow asks main.js to refresh the view without waiting for its timer.
export const refreshNow = () => dispatchEvent(new Event("refresh"));

export const emptyState = (title, ...text) => html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, ...text));

export function notify(text) {
  fill(byId("notice"), {}, text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("notice"), {}), noticeMS);
}

// action returns a listener that runs change, and shows the sentence that it returns or
// why it failed. A second press while the first is running does nothing.
export function action(change) {
  let running = false;
  return async (event) => {
    event.preventDefault();
    if (running) return;
    running = true;
    try {
      notify(await change());
    } catch (error) {
      notify(error instanceof Unreachable ? "The server did not answer, so that may not have been done." : `That failed: ${error.message}`);
    }
    running = false;
    refreshNow();
  };
}

// confirmed asks before something that cannot be undone, and resolves to the answer.
export function confirmed(title, text, yes) {
  const dialog = byId("question");
  fill(byId("question-title"), {}, title);
  fill(byId("question-text"), {}, text);
  fill(byId("question-yes"), {}, yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

// A Pager walks a list that the server gives a page at a time, each with the cursor of the next.
export class Pager {
  #cursors = [];
  #next;

  constructor(node, backLabel, forwardLabel) {
    this.note = html("p", { class: "note" });
    this.back = html("button", { click: () => this.#go(this.#cursors.slice(0, -1)) }, backLabel);
    this.forward = html("button", { click: () => this.#go([...this.#cursors, this.#next]) }, forwardLabel);
    this.buttons = html("div", { class: "actions", hidden: "" }, this.back, this.forward);
    node.append(this.note, this.buttons);
  }

  // cursor is undefined on the first page.
  get cursor() {
    return this.#cursors.at(-1);
  }

  reset() {
    this.#cursors = [];
  }

  update(next, note) {
    this.#next = next;
    this.back.disabled = !this.cursor;
    this.forward.disabled = !next;
    this.buttons.hidden = !this.cursor && !next;
    show(this.note, note);
  }

  #go(cursors) {
    this.#cursors = [...new Set(cursors)]; // A double click must not list one page twice.
    scrollTo(0, 0);
    refreshNow();
  }
}
