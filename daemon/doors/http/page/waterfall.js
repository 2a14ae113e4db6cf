// The way from the prior, through the evidence of each field, to the posterior, on a scale of log odds.

import { html, svg } from "./dom.js";
import { factor, percent } from "./format.js";

/** @type {Record<string, string>} */
export const fieldNames = {
  path: "Route",
  addresses: "Addresses",
  mailer: "Mail software",
  headers: "Other headers",
  subject: "Subject",
  spelling: "Header spelling",
  words: "Words",
  pairs: "Word pairs",
  fragments: "Word fragments",
  style: "Writing style",
  markup: "HTML",
  links: "Links",
  structure: "Parts and files",
  hidden: "Hidden text",
  correction: "A correction",
};

/** @param {number} probability */
function logit(probability) {
  return Math.log(probability / (1 - probability));
}

/**
 * @param {Explanation} explanation
 * @param {number} threshold
 */
export function waterfall(explanation, threshold) {
  const prior = explanation.prior_log_odds;
  let reached = prior;
  const steps = Object.entries(explanation.fields).filter(([, weight]) => weight !== 0).map(([field, weight]) => {
    reached += weight;
    return { field, weight, from: reached - weight, to: reached };
  });

  const bar = logit(Math.min(threshold, 1 - 1e-9));
  const stops = [prior, bar, 0, ...steps.map((step) => step.to)];
  const low = Math.min(...stops) - 1;
  const scale = 100 / (Math.max(...stops) + 1 - low);
  /** @param {number} logOdds */
  const x = (logOdds) => `${(logOdds - low) * scale}%`;

  /**
   * @param {string} kind
   * @param {number} at
   * @param {string} y1
   * @param {string} y2
   */
  const upright = (kind, at, y1 = "0", y2 = "100%") => svg("line", { class: kind, x1: x(at), x2: x(at), y1, y2 });

  /**
   * @param {string} kind
   * @param {string} name
   * @param {string} value
   * @param {SVGElement[]} shapes
   */
  const row = (kind, name, value, ...shapes) => html("tr", { class: kind },
    html("th", { scope: "row" }, name),
    html("td", {}, svg("svg", { "aria-hidden": "true" },
      svg("rect", { class: "tagged", x: x(bar), width: `${100 - (bar - low) * scale}%`, height: "100%" }),
      upright("threshold", bar), ...shapes)),
    html("td", {}, value));

  /** @param {number} at */
  const dot = (at) => svg("circle", { cx: x(at), cy: "50%", r: 6 });

  const labelFitsRight = (bar - low) * scale < 50;
  return html("table", { class: "waterfall" },
    html("tbody", {},
      row("axis", "", "", svg("text", {
        x: x(bar), y: "65%", dx: labelFitsRight ? 6 : -6, "text-anchor": labelFitsRight ? "start" : "end",
      }, `tagged at ${percent(threshold)}`)),
      row("end", "Prior", percent(explanation.prior), upright("link", prior, "50%"), dot(prior)),
      ...steps.map(({ field, weight, from, to }) =>
        row(weight > 0 ? "spam" : "ham", fieldNames[field] || field, factor(weight),
          upright("link", from, "0", "50%"), upright("link", to, "50%"),
          svg("rect", {
            class: "step", x: x(Math.min(from, to)), width: `${Math.max(0.3, Math.abs(weight) * scale)}%`,
            y: "20%", height: "60%", rx: 3,
          }))),
      row(`end ${explanation.verdict}`, "Posterior", percent(explanation.posterior),
        upright("link", reached, "0", "50%"), dot(reached))));
}
