import { get, post } from "./api.js";
import { fill, html, part } from "./dom.js";
import { factor, moment, percent } from "./format.js";
import { teachButtons } from "./teach.js";
import { fieldNames, waterfall } from "./waterfall.js";
import { badge, card, empty, heading, note, notice } from "./widgets.js";

/** @typedef {import("./teach.js").Mail} Mail */

const maxUploadBytes = 100 * 2 ** 20; // the daemon hangs up past this, which a browser reports as an outage

/**
 * @param {string} title
 * @param {Label} label
 * @param {Clue[]} clues
 */
function clueCard(title, label, clues) {
  return card(title, clues.length === 0 ? empty("Nothing.") : html("ol", { class: `clues ${label}` },
    ...clues.slice(0, 10).map((clue) => html("li", {},
      html("bdi", { title: clue.token }, clue.token),
      html("small", {}, fieldNames[clue.field] || clue.field),
      html("b", {}, factor(clue.weight))))));
}

/** @param {Record<string, string | undefined>} facts */
function factList(facts) {
  return html("dl", { class: "facts" }, ...Object.entries(facts).flatMap(([name, value]) =>
    (value ? [html("dt", {}, name), html("dd", {}, value)] : [])));
}

/** @param {RecentMessage} message */
function arrivalFacts({ arrived, door, queue_id: queueId, on_arrival: then }) {
  const verdict = then.verdict === "error" ? `error: ${then.reason}` : `${then.verdict}, ${percent(then.posterior)}`;
  return { Arrived: `${moment(arrived)} by ${door}${queueId && ` (${queueId})`} as ${verdict}` };
}

/**
 * @param {Mail} mail
 * @param {string} user as whom it is judged, if it is not a recent message
 */
async function explained(mail, user) {
  const panel = html("div", { class: "stack", id: "explanation" });
  const audience = html("select", { "aria-label": "For whom to teach" });

  /** @param {Mark | null} mark */
  async function refresh(mark) {
    /** @type {[Explanation & Headline, Status, RecentMessage | undefined]} */
    const [explanation, status, recent] = await Promise.all([
      post("explain", { id: mail.id, user }, mail.body), get("status"),
      mail.id === undefined ? undefined : get("message", { id: mail.id }),
    ]);
    const reader = recent ? recent.recipient : user;
    const standing = recent ? recent.taught : mark;
    if (audience.length === 0) {
      fill(audience, html("option", { value: "" }, "Teach the whole site"),
        explanation.user && html("option", { value: explanation.user, selected: Boolean(user) },
          `Teach only for ${explanation.user}`));
    }
    fill(panel,
      html("section", { class: "card message" },
        html("div", { class: "bar" }, html("h2", {}, explanation.subject || "(no subject)"), badge(explanation)),
        factList({ From: explanation.from, To: reader || explanation.to, ...(recent && arrivalFacts(recent)) }),
        html("div", { class: "actions" }, !standing && audience,
          teachButtons(mail, standing, () => audience.value, async (changed) => {
            await refresh(changed);
            part(".teach button", panel).focus();
          }))),
      explanation.reason && notice("unsure", "Not tagged, whatever the score:", explanation.reason),
      html("div", { class: "reasons" },
        card("From the prior to the posterior", waterfall(explanation, status.threshold),
          note("Each part of the message multiplies or divides the odds of spam.")),
        clueCard("Strongest for spam", "spam", explanation.for_spam),
        clueCard("Strongest for ham", "ham", explanation.for_ham)),
      recent && html("details", { class: "card" },
        html("summary", {}, "Start of the source"), html("pre", { tabindex: 0 }, recent.source)));
  }

  await refresh(null);
  return panel;
}

/** @param {HTMLElement} result */
function pasteForm(result) {
  const text = html("textarea", {
    id: "source", rows: 7, required: true, spellcheck: "false", placeholder: "From: …\nSubject: …",
  });
  const user = html("input", { type: "text", "aria-label": "User", placeholder: "As user (optional)" });
  const file = html("input", { type: "file", class: "unseen" });

  /** @param {Blob} body */
  const explain = async (body) => {
    fill(result);
    if (body.size > maxUploadBytes) throw new Error("That message is over 100 MiB.");
    fill(result, await explained({ body }, user.value.trim()));
    result.scrollIntoView();
  };
  file.addEventListener("change", async () => {
    if (file.files && file.files[0]) await explain(file.files[0]);
    file.value = "";
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    return explain(new Blob([text.value]));
  };
  return html("form", { class: "card", submit },
    html("label", { for: "source" }, "Paste a message with its headers, or pick one from ",
      html("a", { href: "#recent" }, "recent mail")),
    text,
    html("div", { class: "actions" },
      html("button", { class: "primary" }, "Explain"),
      html("label", { class: "button" }, "Upload a file", file), user));
}

/** @param {URLSearchParams} query */
export async function whyView(query) {
  const result = html("div");
  return html("div", { class: "stack" },
    heading("Why", "The evidence behind a verdict, as the model stands now."),
    ...(query.has("id") ? [await explained({ id: Number(query.get("id")) }, "")] : [pasteForm(result), result]));
}
