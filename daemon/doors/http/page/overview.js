import { get } from "./api.js";
import { fill, html, svg } from "./dom.js";
import { counted, moment, number, percent } from "./format.js";
import { card, empty, heading, note, notice, segments, verdictNames, when } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */

const refreshMilliseconds = 10000;
const verdicts = /** @type {Verdict[]} */ (Object.keys(verdictNames));

/** @param {Status} status */
function readiness(status) {
  const learnt = `${number(status.spam_lessons)} spam and ${counted(status.ham_lessons, "good message")}`;
  const notReady = status.users_ready_alone > 0
    ? `Ready only for ${counted(status.users_ready_alone, "user")}, by their own lessons. For the site:`
    : "Not ready, so no mail is tagged:";
  return html("div", { id: "readiness" },
    status.problem && notice("spam", "The database cannot be used.", status.problem),
    status.spool_problem && notice("spam", "Feedback that waits is not learnt.", status.spool_problem),
    status.cluster && !status.cluster.connected && notice("unsure", "The cluster is out of reach.",
      `${counted(status.cluster.outbox, "change")} waiting. ${status.cluster.problem || ""}`),
    status.ready
      ? notice("ham", "Ready.", `It has learnt ${learnt}. Mail is tagged at ${percent(status.threshold)} or more.`)
      : notice("unsure", notReady, `${status.lacks}. Teach it your sorted mail with `,
        html("code", {}, "junkd train --ham PATH --spam PATH")));
}

/**
 * @param {string} title
 * @param {Child} value
 * @param {string} detail
 */
function figure(title, value, detail) {
  return card(title, html("p", { class: "figure" }, value), note(detail));
}

/**
 * @param {Status} status
 * @param {Period[]} periods
 * @param {string} span
 */
function figures(status, periods, span) {
  const judged = total(periods, ["ham", "unsure", "spam"]);
  return html("div", { class: "figures" },
    figure(`Spam in the last ${span}`, judged ? `${number((100 * total(periods, ["spam"])) / judged, 1)}%` : "–",
      `the prior is ${percent(status.prior)}`),
    figure("Missed spam", number(status.corrections_to_spam), "corrected to spam"),
    figure("Wrongly tagged", number(status.corrections_to_ham), "corrected to ham"),
    status.last_feedback
      ? figure("Last feedback", when(status.last_feedback), moment(status.last_feedback))
      : figure("Last feedback", "None yet", "junkd doctor checks the wiring"));
}

/**
 * @param {Period[]} periods
 * @param {Verdict[]} counting
 */
function total(periods, counting) {
  return periods.reduce((sum, period) => counting.reduce((more, verdict) => more + period[verdict], sum), 0);
}

/**
 * An even, round number for the top of an axis.
 * @param {number} highest
 */
function axisTop(highest) {
  const unit = 10 ** Math.floor(Math.log10(highest));
  return Math.min(...[2, 4, 6, 8, 10].map((step) => step * unit).filter((top) => top >= highest));
}

/**
 * @param {Period} period
 * @param {number} left in per cent
 * @param {number} width in per cent
 * @param {number} top
 */
function column(period, left, width, top) {
  const present = verdicts.filter((verdict) => period[verdict] > 0);
  const counts = present.map((verdict) => `${number(period[verdict])} ${verdict}`);
  let y = 100;
  return svg("g", {}, svg("title", {}, `${moment(period.start)}: ${counts.join(", ")}`),
    ...present.map((verdict) => {
      const height = (100 * period[verdict]) / top;
      y -= height;
      return svg("rect", {
        class: verdict, x: `${left + 0.12 * width}%`, width: `${0.76 * width}%`, y: `${y}%`, height: `${height}%`,
      });
    }));
}

/**
 * @param {Period[]} periods
 * @param {string} span
 */
function timeline(periods, span) {
  const messages = total(periods, verdicts);
  if (messages === 0) return empty(`No mail has been scanned in the last ${span}.`);

  const top = axisTop(Math.max(...periods.map((period) => total([period], verdicts))));
  const width = 100 / periods.length;
  /** @type {Intl.DateTimeFormatOptions} */
  const style = span === "week" ? { weekday: "short", day: "numeric" } : { timeStyle: "short" };
  const ticks = [1, 3, 5, 7].map((eighth) => Math.floor((eighth * periods.length) / 8));
  return html("div", {},
    html("div", { class: "plot timeline" },
      svg("svg", { role: "img", "aria-label": `${counted(messages, "message")} in the last ${span}` },
        ...[0, 50, 100].flatMap((y) => [
          svg("line", { class: "rule", x1: 0, x2: "100%", y1: `${y}%`, y2: `${y}%` }),
          svg("text", { x: -8, y: `${y}%`, dy: 4, "text-anchor": "end" }, number(top * (1 - y / 100))),
        ]),
        ...periods.map((period, i) => column(period, i * width, width, top)),
        ...ticks.map((i) => svg("text", { x: `${(i + 0.5) * width}%`, y: "100%", dy: 20, "text-anchor": "middle" },
          new Date(periods[i].start).toLocaleString([], style))))),
    html("ul", { class: "legend" }, ...verdicts.filter((verdict) => total(periods, [verdict]) > 0).map((verdict) =>
      html("li", { class: verdict }, verdictNames[verdict], html("b", {}, number(total(periods, [verdict]))),
        `${number((100 * total(periods, [verdict])) / messages, 1)}%`))));
}

export async function overviewView() {
  let span = "day";
  const summary = html("div", { class: "stack" });
  const chart = html("div");

  const refresh = async () => {
    const asked = span;
    /** @type {[Status, {periods: Period[]}]} */
    const [status, activity] = await Promise.all([get("status"), get("activity", { span })]);
    fill(summary, readiness(status), figures(status, activity.periods, asked));
    fill(chart, timeline(activity.periods, asked));
  };
  await refresh();

  const spans = segments("Span", { hour: "Hour", day: "Day", week: "Week" }, span, (value) => {
    span = value;
    return refresh();
  });
  const timer = setInterval(() => (chart.isConnected ? refresh() : clearInterval(timer)), refreshMilliseconds);
  return html("div", { class: "stack" },
    heading("Overview", "How the filter stands, and what it has seen since it started."),
    summary,
    html("section", { class: "card" }, html("div", { class: "bar" }, html("h2", {}, "Verdicts"), spans), chart));
}
