// Signing in, the frame around the pages, and which page an address shows.

import { finder, form, submit } from "./actions.js";
import { abandonReads, hasToken, keepToken, Problem, withQuery } from "./api.js";
import { fill, h, ident, refill, svg } from "./dom.js";
import { identify, may, me, scopesOf } from "./identity.js";
import { actorHref, go, here, link, messageHref } from "./links.js";
import { accessPage } from "./pages/access.js";
import { actorPage } from "./pages/actor.js";
import { actorsPage } from "./pages/actors.js";
import { clusterPage } from "./pages/cluster.js";
import { deadLettersPage } from "./pages/dead-letters.js";
import { feedsPage } from "./pages/feeds.js";
import { messagePage } from "./pages/message.js";
import { overviewPage } from "./pages/overview.js";
import { typePage } from "./pages/type.js";
import { typesPage } from "./pages/types.js";
import { startPolling, stopPolling } from "./stats.js";
import { badge, field, heading, input, note, quiet, row, select, trouble } from "./widgets.js";

/** @type {[name: string, label: string, need: import("./identity.js").Need, page: (place: Place) => Child, icon: string][]} */
const sections = [
  ["", "Overview", "reader", overviewPage, "M2 10h3l3-7 4 14 3-7h3"],
  [
    "actors",
    "Actors",
    "anyone",
    (p) => (p.parts[1] ? actorPage(p) : actorsPage(p)),
    "M10 3a3 3 0 100 6 3 3 0 000-6zM4 17a6 5 0 0112 0",
  ],
  ["messages", "Messages", "anyone", messagePage, "M3 5h14v10H3zM3 5l7 6 7-6"],
  ["dead-letters", "Dead letters", "inspector", deadLettersPage, "M10 3l8 14H2zM10 8v4M10 14.5v.1"],
  ["types", "Types", "inspector", (p) => (p.parts[0] ? typePage(p) : typesPage()), "M10 2l7 4v8l-7 4-7-4V6zM3 6l7 4 7-4M10 10v8"],
  ["feeds", "Feeds", "reader", feedsPage, "M3 6h13M13 3l3 3-3 3M3 14h9M9 11l3 3-3 3"],
  ["cluster", "Cluster", "reader", clusterPage, "M3 3h14v6H3zM3 11h14v6H3zM6 6h.1M6 14h.1"],
  ["access", "Access", "admin", accessPage, "M4 9h12v8H4zM7 9V6a3 3 0 016 0v3"],
];

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const main = h("main");
const menu = h("nav", { "aria-label": "Pages" });
const jump = input("jump", "", {
  placeholder: "Go to type/id, message",
  "aria-label": "Go to an actor or a message",
  "aria-keyshortcuts": "/",
});
const brand = () => h("div", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "wasmactor");
let shownRoute = "";

const themeKey = "wasmactor.theme";
const theme = select(
  "theme",
  [
    ["", "System theme"],
    ["light", "Light"],
    ["dark", "Dark"],
  ],
  localStorage.getItem(themeKey),
);
theme.ariaLabel = "Theme";
theme.addEventListener("change", () => localStorage.setItem(themeKey, (document.documentElement.dataset.theme = theme.value)));
document.documentElement.dataset.theme = theme.value;

/** @returns {Child} */
function currentPage() {
  const { parts, query } = here();
  const name = parts[0] || (may("reader") ? "" : "actors");
  for (const item of menu.querySelectorAll("a")) item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  const page = sections.find(([section]) => section === name)?.[3];
  return page ? page({ parts: parts.slice(1), query }) : heading("No such page", link("#/", "Start again"));
}

function showPage() {
  if (!main.isConnected) return;
  abandonReads();
  document.querySelector("dialog")?.close();
  try {
    refill(main, currentPage());
  } catch (error) {
    fill(main, heading("This address cannot be shown"), trouble(error));
  }
  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · wasmactor`;
  const route = location.hash.split("?")[0] || "#/";
  if (shownRoute && route !== shownRoute) {
    title?.focus();
    scrollTo(0, 0);
  }
  shownRoute = route;
}

function followJump() {
  const [type, ...id] = jump.value.replace(/^\/+/, "").split("/");
  if (/^[0-9a-z]{32}$/i.test(jump.value.trim())) go(messageHref(jump.value.trim()));
  else if (id.join("/")) go(actorHref({ type: type.trim(), id: id.join("/") }));
  else go(withQuery("#/actors", { type: type.trim() }));
  jump.value = "";
}

function showFrame() {
  const offered = sections.filter(([, , need]) => may(need));
  fill(
    menu,
    offered.map(([name, label, , , d]) =>
      link(`#/${name}`, svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d })), label),
    ),
  );
  const skip = h("button", { class: "skip", click: () => main.querySelector("h1")?.focus() }, "Skip to the page");
  const signOut = hasToken() && h("button", { click: () => showSignIn() }, "Sign out");
  const who = h(
    "footer",
    { class: "stack" },
    row(ident(me.name), badge(me.role)),
    scopesOf(me).map((scope) => quiet(scope)),
    theme,
    signOut,
  );
  fill(app, skip, h("aside", {}, brand(), finder([jump, h("kbd", {}, "/")], followJump), menu, who), main);
  if (may("reader")) void startPolling();
  showPage();
}

/** @param {Child} [why] */
function showSignIn(why) {
  keepToken("");
  stopPolling();
  abandonReads();
  const token = input("token", "", { type: "password", required: true });
  async function signIn() {
    const text = token.value.trim().replace(/^Bearer /i, "");
    if (!/^[!-~]+$/.test(text)) throw new Error("That is not a token: it has spaces or characters other than ASCII.");
    keepToken(text);
    await identify().catch((error) => {
      keepToken("");
      throw error instanceof Problem && error.status === 401
        ? new Error("The host does not take this token. It may have expired or been revoked.")
        : error;
    });
    showFrame();
    main.querySelector("h1")?.focus();
    return undefined;
  }
  const help = quiet("The first one is admin.token in the host's data directory. It is kept in this tab only.");
  showAlone(h("h1", {}, "Sign in"), why, form([field("Token", token), help, submit("Sign in")], signIn));
  token.focus();
}

/** @param {Child[]} content */
function showAlone(...content) {
  document.title = "wasmactor";
  fill(app, h("main", { class: "card stack alone" }, brand(), content));
}

async function start() {
  if (!JSON.rawJSON)
    return showAlone(note("bad", "This browser would round 64-bit numbers. Use a current Chrome, Edge, Firefox or Safari."));
  try {
    await identify();
    showFrame();
  } catch (error) {
    if (error instanceof Problem && error.status === 401) showSignIn();
    else showAlone(trouble(error), h("button", { click: start }, "Try again"));
  }
}

addEventListener("hashchange", showPage);
addEventListener("unauthorized", () => main.isConnected && showSignIn(note("wary", "The token has expired or been revoked.")));
addEventListener("keydown", (event) => {
  if (
    event.key !== "/" ||
    event.ctrlKey ||
    event.metaKey ||
    document.activeElement?.matches("input:not([type=range]), textarea, select")
  )
    return;
  event.preventDefault();
  jump.focus();
});
await start();
app.removeAttribute("aria-busy");
