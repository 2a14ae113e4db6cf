// Signs in, and shows the view that the address's fragment names.

import { SignedOut, hasToken, signIn, signOut } from "./api.js";
import { fill, html, part } from "./dom.js";
import { lessonsView } from "./lessons.js";
import { overviewView } from "./overview.js";
import { recentView } from "./recent.js";
import { thresholdView } from "./threshold.js";
import { whyView } from "./why.js";
import { heading, note, notice, toast } from "./widgets.js";

/** @type {Map<string, (query: URLSearchParams) => Promise<HTMLElement>>} */
const views = new Map([
  ["overview", overviewView],
  ["recent", recentView],
  ["why", whyView],
  ["threshold", thresholdView],
  ["lessons", lessonsView],
]);

/** @param {HTMLElement} view */
function show(view) {
  part("nav").hidden = part("#sign-out").hidden = !hasToken();
  fill(part("main"), view);
  document.title = `${part("h1", view).textContent} · junkd`;
  part("main").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

/** @param {string} problem */
function showSignIn(problem = "") {
  signOut();
  const field = html("input", { type: "password", id: "token", autocomplete: "current-password", required: true });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    signIn(tokenIn(field.value.trim()) || field.value.trim());
    route();
  };
  show(html("form", { class: "card sign-in", submit },
    html("h1", {}, "Sign in"),
    note("Run ", html("code", {}, "junkd console"),
      " on the server and open the link that it prints, or paste it here."),
    problem && notice("spam", problem),
    html("label", { for: "token" }, "Link or token"), field,
    html("button", { class: "primary" }, "Sign in")));
  field.focus();
}

/** @param {string} link */
function tokenIn(link) {
  return new URLSearchParams(link.split("#")[1]).get("token");
}

let visits = 0;

async function route() {
  const visit = ++visits;
  const token = tokenIn(location.hash);
  if (token) {
    signIn(token);
    history.replaceState(null, "", "#overview");
  }
  if (!hasToken()) return showSignIn();

  const [wanted, query] = location.hash.slice(1).split("?");
  const name = views.has(wanted) ? wanted : "overview";
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === `#${name}` ? "page" : "false");
  }
  const view = await (views.get(name) || overviewView)(new URLSearchParams(query)).catch((failure) => {
    if (failure instanceof SignedOut) throw failure;
    return html("div", {}, heading("This cannot be shown", ""), notice("spam", "Error:", failure.message));
  });
  if (visit === visits) show(view);
}

// Whatever fails in a click or a refresh ends here.
window.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason instanceof SignedOut) showSignIn(event.reason.message);
  else toast(event.reason.message, true);
});
window.addEventListener("hashchange", route);
part("#sign-out").addEventListener("click", () => showSignIn());
route();
