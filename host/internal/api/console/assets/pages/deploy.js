// Rehearsing and deploying a module.

import { confirmed, form, submit } from "../actions.js";
import { call, lines, pageSignal, path, Problem, request } from "../api.js";
import { h } from "../dom.js";
import { count, counted } from "../format.js";
import { actorLink, typeLink } from "../links.js";
import { card, check, differenceTable, field, figures, input, note, padded, quiet, row, stack } from "../widgets.js";

/** @param {Rehearsal} r */
const tally = (r) =>
  figures({ Actors: count(r.actors), Identical: count(r.identical), Different: count(r.different), Failed: count(r.failed) });

/**
 * @param {Rehearsal} r
 * @param {string | undefined} type
 */
const report = (r, type) => [
  r.refusal && note("bad", h("strong", {}, "A deploy would be refused. "), r.refusal),
  r.different + r.failed > 0
    ? note("wary", `Under this module ${counted(r.different + r.failed, "actor")} would differ or fail.`)
    : !r.refusal && note("good", `Every actor's state is the same under this module, after ${counted(r.events, "event")}.`),
  tally(r),
  r.samples.map(({ id, error, differences }) =>
    stack(
      h("h3", {}, type ? actorLink({ type, id }) : id),
      error ? note("bad", error.detail) : differenceTable(differences ?? []),
    ),
  ),
];

/**
 * @param {string | undefined} type
 * @param {File | undefined} body
 * @param {(soFar: Child) => void} progress
 */
async function rehearse(type, body, progress) {
  const target = type ? path`/v1/types/${type}/rehearse` : "/v1/rehearse";
  const response = await request("POST", target, { body, headers: { Accept: "application/x-ndjson" }, signal: pageSignal() });
  for await (const value of lines(response)) {
    const line = /** @type {Rehearsal & {progress?: Rehearsal, problem?: Failure & {status: number}}} */ (value);
    if (line.problem) throw new Problem(line.problem);
    if (!line.progress) return report(line, type);
    progress([quiet("Rehearsing…"), tally(line.progress)]);
  }
  throw new Error("The rehearsal was cut off. It changed nothing, so try again.");
}

/** @param {string} [type] By default the one that the user names, or the module declares. */
export function deployCard(type) {
  const file = input("module", "", { type: "file", accept: ".wasm", required: true });
  const name = input("as", "", { placeholder: "as it declares" });
  const share = input("share", "100", { type: "number", min: 0.01, max: 100, step: "any", required: true });
  const force = input("force", "", { type: "checkbox" });

  /** @type {Parameters<typeof form>[1]} */
  async function act(pressed, progress) {
    const [body, target] = [file.files?.[0], type ?? (name.value.trim() || undefined)];
    if (pressed === "Rehearse") {
      progress(quiet("Compiling…"));
      return rehearse(target, body, progress);
    }
    const effect = `${share.value}% of the actors of ${target ?? "its type"} run it from their next turn.`;
    const risk = force.checked && " It is not checked against stored events, so some actors may fail to load.";
    if (!(await confirmed({ title: `Deploy ${body?.name}?`, body: h("p", {}, effect, risk) }, "Deploy", force.checked)))
      return undefined;
    progress(quiet("Deploying…"));
    const options = { body, query: { force: force.checked, share: share.valueAsNumber < 100 && share.value } };
    /** @type {Deployment} */
    const done = await (target ? call("PUT", path`/v1/types/${target}/module`, options) : call("POST", "/v1/types", options));
    return note(
      "good",
      `Version ${done.version} of `,
      typeLink(done.type),
      done.share ? ` runs ${done.share}% of its actors.` : " is current.",
    );
  }

  const controls = [
    row(field("Module", file, "from wasmactord build"), !type && field("Type", name), field("Share of actors", share, "%")),
    check("Force, even if it could not read stored events", force),
    row(
      submit("Rehearse", "admin"),
      submit("Deploy", "admin", false),
      quiet("A rehearsal folds every history under the module, and changes nothing."),
    ),
  ];
  return card("Deploy a module", padded(form(controls, act)));
}
