// Calls the daemon's JSON API with the token.

const tokenKey = "junkd-token";

/** @typedef {Record<string, string | number | undefined>} Query */

export class SignedOut extends Error {}

/** @param {string} token */
export function signIn(token) {
  localStorage.setItem(tokenKey, token);
}

export function signOut() {
  localStorage.removeItem(tokenKey);
}

export function hasToken() {
  return localStorage.getItem(tokenKey) !== null;
}

/**
 * Leaves out what is empty.
 * @param {Query} query
 */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/**
 * @param {string} name
 * @param {Query} query
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function call(name, query, options) {
  const token = localStorage.getItem(tokenKey) || "";
  if (!/^[!-~]+$/.test(token)) throw new SignedOut("That is not the token.");
  const response = await fetch(`api/${name}${queryString(query)}`, {
    ...options,
    headers: { Authorization: `Bearer ${token}` },
    referrerPolicy: "same-origin", // under the page's stricter policy, some browsers send "Origin: null"
  }).catch(() => {
    throw new Error("junkd does not answer. Is it running?");
  });
  if (response.status === 401) throw new SignedOut("That token is not this daemon's.");
  const answer = await response.json().catch(() => {
    throw new Error(`The answer was not junkd's: ${response.status} ${response.statusText}`);
  });
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * @param {string} name
 * @param {Query} query
 */
export function get(name, query = {}) {
  return call(name, query, {});
}

/**
 * @param {string} name
 * @param {Query} query
 * @param {Blob} [body] a message
 */
export function post(name, query, body) {
  return call(name, query, { method: "POST", body });
}

/**
 * Runs `task` one call at a time, and of the calls made meanwhile only the last: for typing and sliding.
 * @param {() => Promise<void>} task
 */
export function coalesced(task) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
