import { get, post, queryString } from "./api.js";
import { fill, html, part } from "./dom.js";
import { counted, number } from "./format.js";
import { button, card, confirmed, empty, heading, note, toast, when } from "./widgets.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} user
 * @returns {Query}
 */
function filterFor(user) {
  return user ? { user } : { site: "true" };
}

/** @param {string} user */
function nameOf(user) {
  return user || "The whole site";
}

/**
 * @param {string} id
 * @param {string} first the heading of the first column
 * @param {{about: Child[], spam: number, ham: number, undo: () => unknown}[]} rows
 */
function table(id, first, rows) {
  return html("table", { class: "lessons", id },
    html("thead", {},
      html("tr", {}, ...[first, "Spam", "Ham"].map((name) => html("th", { scope: "col" }, name)), html("td"))),
    html("tbody", {}, ...rows.map(({ about, spam, ham, undo }) => html("tr", {},
      html("th", { scope: "row" }, ...about), html("td", {}, number(spam)), html("td", {}, number(ham)),
      html("td", {}, button("Undo", undo))))));
}

/** @param {URLSearchParams} query */
export async function lessonsView(query) {
  const shown = Object.fromEntries(query);
  const results = html("div", { class: "stack" });

  /**
   * Counts again before it asks, because lessons may have come since the list was drawn.
   * @param {string} question
   * @param {Query} filter
   */
  const undoing = (question, filter) => async () => {
    /** @type {LessonListing} */
    const { spam, ham } = await get("lessons", filter);
    const detail = `junkd will forget ${number(spam)} spam and ${counted(ham, "good message")}. `
      + "Only teaching them again brings them back.";
    if (!(await confirmed(question, detail, `Forget ${counted(spam + ham, "lesson")}`))) return;
    /** @type {LessonListing} */
    const undone = await post("undo", filter);
    toast(`Took back ${counted(undone.spam + undone.ham, "lesson")}.`);
    await refresh();
    part("main").focus();
  };

  async function refresh() {
    /** @type {LessonListing} */
    const { users, batches, total_batches: totalBatches } = await get("lessons", shown);
    const narrowed = query.toString() && note(html("a", { href: "#lessons" }, "← Everybody's lessons"));
    if (totalBatches === 0) return fill(results, narrowed, card("Lessons", empty("Nothing has been learnt.")));
    fill(results, narrowed, html("div", { class: "teachers" },
      card("By user", table("users", "Taught for", users.map((entry) => ({
        ...entry,
        about: [html("a", { href: `#lessons${queryString(filterFor(entry.user))}` }, nameOf(entry.user)),
          note("latest: ", when(entry.last_taught_at))],
        undo: undoing(`Undo every lesson for ${entry.user || "the whole site"}?`, filterFor(entry.user)),
      })))),
      card("By batch", table("batches", "Batch", batches.map((entry) => ({
        ...entry,
        about: [nameOf(entry.user),
          note(`${entry.mailboxes ? "mailboxes" : entry.training ? "training" : "feedback"} from ${entry.source}, `,
            when(entry.taught_at))],
        undo: undoing("Undo this batch?", { batch: entry.batch }),
      }))),
      totalBatches > batches.length && note(`The latest ${number(batches.length)} of ${number(totalBatches)}.`))));
  }

  await refresh();
  return html("div", { class: "stack" },
    heading("Lessons", "Who taught what, and when. Undoing a lesson takes out exactly what it put in."), results);
}
