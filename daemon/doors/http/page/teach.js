// The buttons that teach a message, or take a lesson back.

import { get, post } from "./api.js";
import { html } from "./dom.js";
import { percent } from "./format.js";
import { button, toast } from "./widgets.js";

/**
 * A recent message, or one that was pasted or uploaded.
 * @typedef {{id?: number, body?: Blob}} Mail
 */

/**
 * @param {Mail} mail
 * @param {Label | "forget"} label
 * @param {string} user as lessons are listed; empty for the whole site
 * @returns {Promise<Mark | null>} the lesson that this made
 */
async function teach(mail, label, user) {
  /** @type {TeachReport} */
  const report = await post("learn", { id: mail.id, label, user, exact: "true" }, mail.body);
  const { outcome, before, after } = report.items[0];
  const change = `${percent(before.posterior)} → ${percent(after.posterior)}`;
  if (outcome === "already-known") toast(`Already learnt as ${label}.`);
  else if (outcome === "not-known") toast("There was no lesson to take back.");
  else toast(label === "forget" ? `Taken back: ${change}` : `Learnt as ${label}: ${change}`);
  return label === "forget" || outcome === "already-known" ? null : { label, user, batch: report.batch };
}

/**
 * Undoing the batch brings back a label that the lesson replaced, but it must not take other lessons along.
 * @param {Mail} mail
 * @param {Mark} mark
 * @returns {Promise<null>}
 */
async function takeBack(mail, mark) {
  /** @type {LessonCounts} */
  const { spam, ham } = await get("lessons", { batch: mark.batch });
  if (spam + ham === 1) {
    await post("undo", { batch: mark.batch });
    toast("Taken back.");
  } else {
    await teach(mail, "forget", mark.user);
  }
  return null;
}

/**
 * @param {Mail} mail
 * @param {Mark | null} mark the lesson that stands on it
 * @param {() => string} user for whom to teach
 * @param {(mark: Mark | null) => Promise<void>} changed
 */
export function teachButtons(mail, mark, user, changed) {
  /** @param {Label} label */
  const learn = (label) => async () => changed(await teach(mail, label, user()));
  if (!mark) {
    return html("div", { class: "actions teach" },
      button("Spam", learn("spam"), "toned spam"), button("Ham", learn("ham"), "toned ham"));
  }
  return html("div", { class: "actions teach" },
    html("span", { class: "taught" }, `Taught ${mark.label}`, mark.user && html("span", {}, ` for ${mark.user}`)),
    button("Undo", async () => changed(await takeBack(mail, mark))));
}
