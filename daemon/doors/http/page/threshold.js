import { coalesced, get } from "./api.js";
import { fill, html, svg } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { card, heading, note, notice } from "./widgets.js";

const thresholds = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999];
const shares = Array.from({ length: 99 }, (_, i) => (i + 1) / 100);

// In the order in which they fill the picture.
const fates = /** @type {const} */ ([
  ["caught", "Spam caught"],
  ["missed", "Spam missed"],
  ["wrongly_tagged", "Good mail wrongly tagged"],
  ["delivered", "Good mail rightly delivered"],
]);

/**
 * @param {string} id
 * @param {string} label
 * @param {number[]} usual
 * @param {number} inForce
 * @param {(value: number) => unknown} slide
 */
function slider(id, label, usual, inForce, slide) {
  const stops = [...new Set([...usual, inForce])].sort((a, b) => a - b);
  const input = html("input", { type: "range", id, min: 0, max: stops.length - 1, value: stops.indexOf(inForce) });
  const output = html("output", { for: id });
  const show = () => {
    output.value = percent(stops[input.valueAsNumber]);
    input.setAttribute("aria-valuetext", output.value);
  };
  input.addEventListener("input", () => {
    show();
    return slide(stops[input.valueAsNumber]);
  });
  show();
  return html("div", { class: "slider" },
    html("div", { class: "bar" }, html("label", { for: id }, label), output), input,
    note(`junkd now uses ${percent(inForce)}`));
}

/**
 * @param {Fates} counts
 * @param {number | null} tagIsRight
 */
function picture(counts, tagIsRight) {
  const columns = 40;
  let reached = 0;
  let drawn = 0;
  const squares = fates.flatMap(([fate]) => {
    reached += counts[fate];
    return Array.from({ length: Math.round(reached) - drawn }, () => {
      const place = drawn++;
      return svg("rect", {
        class: fate, x: place % columns, y: Math.floor(place / columns), width: 0.8, height: 0.8, rx: 0.18,
      });
    });
  });
  return card("Of 1,000 messages",
    svg("svg", { class: "thousand", viewBox: "0 0 39.8 24.8", "aria-hidden": "true" }, ...squares),
    html("ul", { class: "legend fates" }, ...fates.map(([fate, name]) =>
      html("li", { class: fate }, name, html("b", {}, number(counts[fate], counts[fate] < 10 ? 1 : 0))))),
    html("p", { id: "tag-is-right" },
      tagIsRight === null ? "Nothing would be tagged."
        : tagIsRight === 1 ? "None of the good mail seen so far would be tagged."
          : `A tag is right ${number(100 * tagIsRight, 2)}% of the time.`));
}

/** @param {Band[]} bands */
function reliability(bands) {
  const most = Math.max(...bands.map((band) => band.messages));
  return card("Does the score mean what it says?",
    html("div", { class: "plot reliability" },
      svg("svg", { role: "img", "aria-label": "The share of spam among messages of each score" },
        ...[0, 25, 50, 75, 100].flatMap((at) => [
          svg("line", { class: "rule", x1: 0, x2: "100%", y1: `${at}%`, y2: `${at}%` }),
          svg("text", { x: -14, y: `${100 - at}%`, dy: 4, "text-anchor": "end" }, `${at}%`),
          svg("text", { x: `${at}%`, y: "100%", dy: 26, "text-anchor": "middle" }, `${at}%`),
        ]),
        svg("line", { class: "threshold", x1: 0, y1: "100%", x2: "100%", y2: 0 }),
        ...bands.map((band) => svg("circle", {
          cx: `${100 * band.predicted}%`, cy: `${100 - 100 * band.observed}%`,
          r: 3.5 + 7 * Math.sqrt(band.messages / most),
        }, svg("title", {}, `${counted(band.messages, "message")} scored about ${percent(band.predicted)}; `
          + `${number(100 * band.observed)}% were spam`))))),
    note("Across: the score. Up: how much of that mail was spam. Honest scores lie on the diagonal, and "
      + "small dots, which stand for few messages, stray from it by chance."));
}

/** @param {Forecast} forecast */
function findings(forecast) {
  const sample = `${number(forecast.spam_scores)} spam and ${counted(forecast.ham_scores, "good message")}`;
  return [
    !forecast.enough && notice("unsure", "Too little data.", `There are scores of ${sample}, and it takes `
      + `${forecast.scores_needed} of each to say much. Train on more sorted mail.`),
    forecast.biased && notice("unsure", "The data is biased.",
      "It holds only corrections, which are mostly mail that junkd got wrong, so it looks worse than the truth."),
    forecast.of_thousand && html("div", { class: "forecast" },
      picture(forecast.of_thousand, forecast.tag_is_right), reliability(forecast.reliability)),
    forecast.enough && note(`From the scores that ${sample} of this site get from the other lessons. `
      + `An error rarer than 1 in ${number(forecast.ham_scores)} good messages may not show.`),
  ];
}

export async function thresholdView() {
  /** @type {Forecast} */
  const first = await get("threshold");
  const wanted = { threshold: first.threshold, prior: first.prior };
  const results = html("div", { class: "stack" }, ...findings(first));

  const refresh = coalesced(async () => fill(results, ...findings(await get("threshold", wanted))));
  /** @param {keyof wanted} name */
  const change = (name) => (/** @type {number} */ value) => {
    wanted[name] = value;
    return refresh();
  };

  return html("div", { class: "stack" },
    heading("Threshold", "What a threshold would cost. The sliders change nothing in the daemon."),
    html("section", { class: "card sliders" },
      slider("threshold", "Tag as spam at", thresholds, first.threshold, change("threshold")),
      slider("prior", "Share of spam in the mail", shares, first.prior, change("prior"))),
    results);
}
