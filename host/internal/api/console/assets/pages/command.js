// Sending an actor a command or a query.

import { form, submit } from "../actions.js";
import { actorPath, allowing, get, path, request } from "../api.js";
import { fill, h } from "../dom.js";
import { may } from "../identity.js";
import { folded, jsonBlock, parse, print } from "../json.js";
import { link, messageHref } from "../links.js";
import { loaded } from "../live.js";
import { parseAs, schemaEditor } from "../schema-form.js";
import { card, check, field, input, note, padded, row, select, stack } from "../widgets.js";

const queryMark = "?";

/**
 * @param {Address} actor
 * @param {ActorType | undefined} type Undefined if its schemas cannot be read.
 */
function commandForm(actor, type) {
  /** @type {[string, Handler][]} */
  const offered = [
    ...Object.entries(type?.commands ?? {}).filter(([, handler]) => !handler.private),
    ...Object.entries(type?.queries ?? {}).map(
      ([name, handler]) => /** @type {[string, Handler]} */ ([queryMark + name, handler]),
    ),
  ];
  const label = (/** @type {string} */ name) => (name.startsWith(queryMark) ? `${name.slice(1)} (query)` : name);
  const name = type
    ? select(
        "command",
        offered.map(([each]) => [each, label(each)]),
      )
    : input("command", "", { required: true });
  const raw = input("raw", "", { type: "checkbox", checked: !type, disabled: !type });
  const text = h("textarea", { name: "json", rows: 6, spellcheck: "false", "aria-label": "Body as JSON" }, "{}");
  const [key, delay] = [input("idempotency-key"), input("delay", "", { placeholder: "30s, 2h" })];
  const [body, buttons] = [stack(), row()];
  let editor = schemaEditor({});
  const isQuery = () => name.value.startsWith(queryMark);

  function chooseCommand() {
    editor = schemaEditor(new Map(offered).get(name.value)?.schema ?? {});
    fill(body, raw.checked ? text : editor.element);
    fill(
      buttons,
      isQuery() ? submit("Query") : [submit("Ask", "caller"), submit("Tell", "caller", false)],
      check("Raw JSON", raw),
    );
  }
  raw.addEventListener("change", () => {
    try {
      if (raw.checked) text.value = print(editor.value(), 2);
    } catch {
      // A form that is half filled leaves the text as it was.
    }
    fill(body, raw.checked ? text : editor.element);
  });
  if (type) name.addEventListener("change", chooseCommand);
  chooseCommand();

  async function send(/** @type {string} */ pressed) {
    const json = JSON.stringify(raw.checked ? parseAs("The body", text.value.trim() || "{}") : editor.value());
    if (isQuery()) return jsonBlock(await get(actorPath(actor) + path`/queries/${name.value.slice(1)}`, { args: json }));
    const tell = pressed === "Tell";
    if (delay.value && !tell) throw new Error("Only a tell can be delayed.");
    const response = await request("POST", actorPath(actor) + path`/${name.value}`, {
      body: json,
      query: { delay: delay.value.trim() },
      headers: { ...(tell && { Prefer: "respond-async" }), ...(key.value && { "Idempotency-Key": asBytes(key.value) }) },
    });
    const reply = parse((await response.text()) || "null");
    const id = tell ? /** @type {Message} */ (reply).message_id : response.headers.get("Message-Id");
    return [
      note("good", tell ? "Accepted. " : "Done. ", id && link(messageHref(id), "See what it caused")),
      !tell && jsonBlock(reply),
    ];
  }

  const options =
    may("caller") && folded("Key and delay", () => row(field("Idempotency key", key), field("Delay", delay, "of a tell")));
  return padded(form([field("Command", name), body, options, buttons], send));
}

/**
 * A header's characters are sent as one byte each.
 * @param {string} text
 */
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/** @param {Address} actor */
export function commandCard(actor) {
  /** @returns {Promise<ActorType | undefined>} */
  const describe = () => get(path`/v1/types/${actor.type}`).catch(allowing(403));
  return card(
    "Send",
    loaded(describe, (type) => commandForm(actor, type)),
  );
}
