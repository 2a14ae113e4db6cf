// Numbers and times in words.

/**
 * @param {number} value
 * @param {number} decimals
 */
export function number(value, decimals = 0) {
  return value.toLocaleString("en", { maximumFractionDigits: decimals });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Has more digits near the ends, and never rounds to certainty.
 * @param {number} probability
 */
export function percent(probability) {
  const doubt = Math.min(probability, 1 - probability);
  if (doubt < 0.00005) return probability < 0.5 ? "<0.01%" : ">99.99%";
  return `${number(100 * probability, doubt < 0.01 ? 2 : 1)}%`;
}

/**
 * What a piece of evidence does to the odds of spam.
 * @param {number} logRatio
 */
export function factor(logRatio) {
  const size = Math.exp(Math.abs(logRatio));
  return `${logRatio < 0 ? "÷" : "×"} ${number(size, size < 2 ? 2 : size < 10 ? 1 : 0)}`;
}

/** @param {string} time in RFC 3339 */
export function moment(time) {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} time in RFC 3339 */
export function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${Math.floor(minutes / (24 * 60))} days ago`;
}
