// One type: its versions, settings and schemas.

import { action, confirmed, form, submit } from "../actions.js";
import { call, get, getAll, path, withQuery } from "../api.js";
import { charts } from "../charts.js";
import { h, ident } from "../dom.js";
import { count, time } from "../format.js";
import { may } from "../identity.js";
import { folded, jsonBlock, print } from "../json.js";
import { deadLettersHref, link, linkedFailure } from "../links.js";
import { live, loaded } from "../live.js";
import { parseAs } from "../schema-form.js";
import {
  badge,
  bar,
  card,
  check,
  columns,
  differenceTable,
  field,
  heading,
  input,
  note,
  padded,
  quiet,
  row,
  table,
} from "../widgets.js";
import { deployCard } from "./deploy.js";

/** All else in a type's description is a setting. */
const notSettings = ["type", "version", "sha256", "share", "rollout", "commands", "events", "queries", "state"];
/** These are shown only once they are set. */
const unsetSettings = { keep_events: "all", expire_after: "never", max_rate: undefined };

/**
 * @param {ActorType} t
 * @param {number} [to] By default it ends the rollout.
 */
function rollbackButton(t, to) {
  const force = input("force", "", { type: "checkbox" });
  async function act() {
    /** @type {Deployment} */
    const now = await call("POST", path`/v1/types/${t.type}/rollback`, { query: { to, force: force.checked } });
    return `Version ${now.version} of ${t.type} is current.`;
  }
  const body = ["Every actor runs it from its next turn.", check("Force, even if it could not read stored events", force)];
  const label = to === undefined ? "End rollout" : to < t.version ? "Roll back" : "Make current";
  return action(label, act, { danger: true, ask: () => ({ title: `Run version ${to ?? t.version} of ${t.type}?`, body }) });
}

/**
 * @param {string} type
 * @param {Deployment} rollout
 */
function shareButton(type, { version, share }) {
  const next = input("share", String(share), { type: "number", min: 0.01, max: 100, step: "any", required: true });
  const act = () => call("POST", path`/v1/types/${type}/rollout`, { body: print({ share: next.valueAsNumber }) });
  return action("Change share", () => act().then(() => `Version ${version} runs ${next.value}% of the actors.`), {
    ask: () => ({ title: `Roll out version ${version}`, body: field("Share of actors", next, "at 100% it becomes current") }),
  });
}

/**
 * @param {string} type
 * @param {Version} v
 */
const schemaChanges = (type, { version, previous }) =>
  folded(`since v${previous}`, () =>
    loaded(
      () => get(path`/v1/types/${type}/versions/${version}/diff`),
      (/** @type {{differences: Difference[]}} */ diff) => differenceTable(diff.differences),
    ),
  );

/** @param {[ActorType, Version[]]} answers */
function versionTable([t, versions]) {
  const role = (/** @type {Version} */ v) =>
    v.version === t.version ? "current" : v.version === t.rollout?.version && "rolling out";
  const actions = (/** @type {Version} */ v) =>
    v.version === t.rollout?.version
      ? row(shareButton(t.type, t.rollout), rollbackButton(t))
      : !role(v) && rollbackButton(t, v.version);
  const failed = versions.filter((v) => v.share > 0 && v.last_failure);
  return [
    table(
      versions.toSorted((a, b) => b.version - a.version),
      "There are no versions.",
      [
        [
          "Version",
          (v) =>
            row(
              `v${v.version}`,
              h("code", { class: "quiet", title: v.sha256 }, v.sha256.slice(0, 8)),
              role(v) && badge(String(role(v))),
            ),
        ],
        ["Deployed", (v) => time(v.time), "tight"],
        ["Actors", (v) => row(bar(v.share / 100), `${v.share}%`)],
        ["Schema changes", (v) => (v.previous ? schemaChanges(t.type, v) : quiet("–"))],
        ["Turns", (v) => count(v.turns), "number"],
        ["Failures", (v) => (v.failures ? badge(count(v.failures), "bad") : 0), "number"],
        ["Actions", actions, "actions"],
      ],
    ),
    failed.length > 0 &&
      padded(
        failed.map((v) =>
          note("wary", h("strong", {}, `Last failure of v${v.version}: `), linkedFailure(t.type, v.last_failure ?? "")),
        ),
      ),
  ];
}

/** @param {ActorType} t */
function settingsForm(t) {
  const settingsOf = (/** @type {ActorType} */ now) =>
    new Map(Object.entries({ ...now, ...unsetSettings, ...now }).filter(([name]) => !notSettings.includes(name)));
  const boxes = new Map(
    [...settingsOf(t).keys()].map((name) => [name, input(name, "", { class: "mono", readonly: !may("admin") })]),
  );
  function show(/** @type {ActorType} */ now) {
    const settings = settingsOf(now);
    for (const [name, box] of boxes)
      box.value = box.defaultValue = settings.get(name) === undefined ? "" : print(settings.get(name));
  }
  async function save() {
    const changed = [...boxes].filter(([, box]) => box.value !== box.defaultValue);
    if (!changed.length) return note("", "Nothing has been changed.");
    const losing = changed.some(([name]) => name === "keep_events" || name === "expire_after");
    const warning = {
      title: "Change what is kept?",
      body: "History that this trims, and actors that it expires, cannot be brought back.",
    };
    const patch = Object.fromEntries(changed.map(([name, box]) => [name, parseAs(name, box.value.trim() || "null")]));
    if (losing && !(await confirmed(warning, "Save", true))) return undefined;
    show(await call("PATCH", path`/v1/types/${t.type}`, { body: print(patch) }));
    return note("good", `Saved ${Object.keys(patch).join(", ")}.`);
  }
  show(t);
  const fields = h(
    "div",
    { class: "pairs" },
    [...boxes].map(([name, box]) => field(name, box)),
  );
  return padded(
    form([fields, row(submit("Save", "admin"), quiet("Values are JSON. An empty one goes back to the default."))], save),
  );
}

/** @param {ActorType} t */
const schemas = (t) =>
  padded(
    Object.entries({ Commands: t.commands, Events: t.events, Queries: t.queries }).map(
      ([kind, handlers]) =>
        Object.keys(handlers).length > 0 &&
        h(
          "div",
          {},
          h("h3", {}, kind),
          Object.entries(handlers).map(([name, handler]) =>
            folded([ident(name), " ", handler.private && badge("private")], () => jsonBlock(handler)),
          ),
        ),
    ),
    t.state &&
      h(
        "div",
        {},
        h("h3", {}, "State"),
        folded("schema", () => jsonBlock(t.state)),
      ),
  );

/** @param {Place} place */
export function typePage({ parts: [type] }) {
  /** @returns {Promise<ActorType>} */
  const describe = () => get(path`/v1/types/${type}`);
  /** @returns {Promise<Version[]>} */
  const versions = () => getAll(path`/v1/types/${type}/versions`);
  return [
    heading(
      ident(type),
      link("#/types", "All types"),
      link(withQuery("#/actors", { type }), "Its actors"),
      link(deadLettersHref({ type }), "Its dead letters"),
    ),
    may("reader") && charts(type),
    card(
      "Versions",
      live(() => Promise.all([describe(), versions()]), versionTable),
    ),
    may("admin") && deployCard(type),
    columns(card("Settings", loaded(describe, settingsForm)), card("Schemas", live(describe, schemas))),
  ];
}
