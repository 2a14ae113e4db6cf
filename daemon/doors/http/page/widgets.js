// Pieces that several views share.

import { fill, html, part } from "./dom.js";
import { ago, moment, percent } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/** @type {Record<Verdict, string>} */
export const verdictNames = { ham: "Ham", unsure: "Unsure", spam: "Spam", "not-ready": "Not ready", error: "Error" };

/**
 * @param {string} title
 * @param {string} lead
 */
export function heading(title, lead) {
  return html("header", { class: "heading" }, html("h1", {}, title), html("p", {}, lead));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return html("section", { class: "card" }, html("h2", {}, title), ...children);
}

/**
 * @param {Verdict} tone
 * @param {string} title
 * @param {Child[]} children
 */
export function notice(tone, title, ...children) {
  return html("p", { class: `notice ${tone}` }, html("strong", {}, title), " ", ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** @param {string} text */
export function empty(text) {
  return html("p", { class: "empty" }, text);
}

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {string} look
 */
export function button(label, click, look = "") {
  return html("button", { type: "button", class: look, click }, label);
}

/** @param {Judgement} judgement */
export function badge(judgement) {
  const judged = judgement.verdict !== "error" && judgement.verdict !== "not-ready";
  return html("span", { class: `badge ${judgement.verdict}` },
    verdictNames[judgement.verdict], judged && html("b", {}, percent(judgement.posterior)));
}

/** @param {string} time in RFC 3339 */
export function when(time) {
  return html("time", { datetime: time, title: moment(time) }, ago(time));
}

/**
 * One choice among a few.
 * @param {string} label
 * @param {Record<string, string>} choices the text for each value
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function segments(label, choices, chosen, choose) {
  return html("div", { class: "segments", role: "radiogroup", "aria-label": label },
    ...Object.entries(choices).map(([value, text]) =>
      html("label", {},
        html("input", { type: "radio", name: label, value, checked: value === chosen, change: () => choose(value) }),
        text)));
}

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} failed
 */
export function toast(text, failed = false) {
  fill(part("#toast"), html("p", { class: failed ? "failed" : "" }, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(part("#toast")), failed ? 15000 : 6000);
}

/**
 * @param {string} question
 * @param {string} detail
 * @param {string} action
 * @returns {Promise<boolean>}
 */
export function confirmed(question, detail, action) {
  return new Promise((resolve) => {
    /** @type {HTMLDialogElement} */
    const dialog = html("dialog", { "aria-label": question },
      html("h2", {}, question), html("p", {}, detail),
      html("div", { class: "actions" },
        button("Cancel", () => dialog.close()), button(action, () => dialog.close("yes"), "danger")));
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}
