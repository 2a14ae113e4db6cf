import { coalesced, get, queryString } from "./api.js";
import { fill, html, part } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { teachButtons } from "./teach.js";
import { badge, button, empty, heading, note, segments, when } from "./widgets.js";

const viewNames = { all: "All", unsure: "Unsure", spam: "Spam", ham: "Ham" };

/**
 * @param {RecentMessage} message
 * @returns {HTMLElement}
 */
function row(message) {
  const { id, now, on_arrival: then } = message;
  const moved = now.verdict !== then.verdict && then.verdict !== "error";
  const item = html("li", {},
    html("div", { class: "score" }, badge(now), moved && note(`was ${percent(then.posterior)}`)),
    html("div", { class: "headline" },
      html("a", { href: `#why?id=${id}` }, message.subject || "(no subject)"),
      note(html("bdi", {}, message.from || "(no sender)"), " → ", html("bdi", {}, message.recipient || message.to))),
    when(message.arrived),
    teachButtons({ id }, message.taught, () => "", async () => {
      const changed = row(await get("message", { id }));
      item.replaceWith(changed);
      part("button", changed).focus();
    }));
  return item;
}

/**
 * @param {RecentList} list
 * @param {string} view
 * @param {string} search
 */
function whyEmpty(list, view, search) {
  if (list.capacity === 0) return "No mail is kept here, because history_messages is 0.";
  if (list.held === 0) return "No mail has been scanned since junkd started.";
  return view === "unsure" && !search ? "junkd is sure of all recent mail." : "No recent mail matches.";
}

/** @param {URLSearchParams} query */
export async function recentView(query) {
  const wanted = { view: query.get("view") || "all", search: query.get("search") || "", offset: 0 };
  const results = html("div");

  /**
   * @param {string} label
   * @param {number} offset
   */
  const turnTo = (label, offset) => button(label, async () => {
    await change({ offset });
    part("a", results).focus();
  });

  const refresh = coalesced(async () => {
    const { view, search, offset } = wanted;
    /** @type {RecentList} */
    const list = await get("recent", { view, search: search.trim(), offset });
    const end = offset + list.messages.length;
    if (end === offset) return fill(results, empty(whyEmpty(list, view, search)));
    fill(results,
      view === "unsure" && note("First come the messages that junkd would learn most from."),
      html("ul", { class: "mail" }, ...list.messages.map(row)),
      html("div", { class: "bar" },
        note(`${number(offset + 1)}–${number(end)} of ${counted(list.matching, "message")}`),
        html("div", { class: "actions" },
          offset > 0 && turnTo("Previous", Math.max(0, offset - list.page_size)),
          end < list.matching && turnTo("Next", end))));
  });

  /** @param {Partial<typeof wanted>} changes */
  function change(changes) {
    Object.assign(wanted, { offset: 0 }, changes);
    history.replaceState(null, "", `#recent${queryString({ view: wanted.view, search: wanted.search })}`);
    return refresh();
  }

  await refresh();
  const field = html("input", {
    type: "search", value: wanted.search, maxlength: 100, "aria-label": "Search",
    placeholder: "Search sender, recipient, subject or queue id",
  });
  field.addEventListener("input", () => change({ search: field.value }));
  return html("div", { class: "stack" },
    heading("Recent mail", "Each with its chance of being spam. A lesson given here teaches the whole site."),
    html("section", { class: "card" },
      html("div", { class: "bar" }, field, segments("View", viewNames, wanted.view, (view) => change({ view }))),
      results));
}
