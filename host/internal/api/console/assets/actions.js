// Buttons and forms that change something.

import { fill, h } from "./dom.js";
import { may, me } from "./identity.js";
import { refresh } from "./live.js";
import { note, row, trouble } from "./widgets.js";

const noticeMillis = 6000;

/** @param {HTMLElement} notice */
function notify(notice, lasting = false) {
  const close = h("button", { type: "button", "aria-label": "Dismiss", click: () => notice.remove() }, "×");
  notice.prepend(close);
  document.getElementById("notices")?.replaceChildren(notice);
  if (!lasting) setTimeout(() => notice.remove(), noticeMillis);
}

/**
 * @typedef {object} Question
 * @property {Child} title
 * @property {Child} body What will happen, and any choices.
 */

/**
 * The focus starts on a choice or on Cancel, so a stray Enter destroys nothing.
 * @param {Question} question
 * @param {string} verb
 * @param {boolean} [danger]
 * @returns {Promise<boolean>}
 */
export function confirmed({ title, body }, verb, danger) {
  const cancel = h("button", { type: "button", click: () => dialog.close() }, "Cancel");
  const proceed = h("button", { class: danger ? "danger solid" : "primary" }, verb);
  const agree = (/** @type {Event} */ event) => (event.preventDefault(), dialog.close("yes"));
  const content = [h("h2", { id: "question" }, title), h("div", { class: "stack" }, body), row(cancel, proceed)];
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": "question" }, h("form", { class: "stack", submit: agree }, content));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => (dialog.remove(), resolve(dialog.returnValue === "yes"))),
  );
}

/** @param {import("./identity.js").Need} need */
const gate = (need) => !may(need) && { disabled: true, title: `A token with the role ${me.role} may not do this.` };

/**
 * Runs one piece of work at a time, and leaves the control its focus.
 * @param {HTMLElement} control
 * @param {() => Promise<void>} work
 */
async function alone(control, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  await work();
  control.ariaDisabled = null;
}

/**
 * @param {string} label
 * @param {() => Promise<Child>} act Returns what to tell the user.
 * @param {{ask?: () => Question, danger?: boolean, need?: import("./identity.js").Need}} options
 */
export function action(label, act, { ask, danger, need = "admin" } = {}) {
  async function run() {
    if (ask && !(await confirmed(ask(), label, danger))) return;
    try {
      notify(note("good", await act()));
    } catch (error) {
      notify(trouble(error), true);
    }
    refresh();
  }
  const button = h("button", { type: "button", class: danger && "danger", ...gate(need) }, label);
  button.addEventListener("click", () => alone(button, run));
  return button;
}

/**
 * @param {string} label
 * @param {import("./identity.js").Need} need
 */
export const submit = (label, need = "anyone", primary = true) =>
  h("button", { value: label, class: primary && "primary", ...gate(need) }, label);

/**
 * A form that shows its outcome below itself.
 * @param {Child} content
 * @param {(pressed: string, progress: (soFar: Child) => void) => Promise<Child>} act
 */
export function form(content, act) {
  const outcome = h("div", { class: "stack outcome", "aria-live": "polite" });
  const element = h("form", { class: "stack" }, content, outcome);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const pressed = /** @type {HTMLButtonElement} */ (event.submitter);
    void alone(pressed, async () => {
      fill(outcome);
      fill(outcome, await act(pressed.value, (soFar) => fill(outcome, soFar)).catch(trouble));
      refresh();
    });
  });
  return element;
}

/**
 * A form that only leads somewhere.
 * @param {Child} content
 * @param {() => void} follow
 */
export const finder = (content, follow) =>
  h("form", { class: "row finder", submit: (/** @type {Event} */ event) => (event.preventDefault(), follow()) }, content);
