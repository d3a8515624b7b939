// Controls for a JSON Schema. They shape a value; the host checks it.

import { fill, h, ident } from "./dom.js";
import { parse, print } from "./json.js";
import { check, field, input, select } from "./widgets.js";

/** @typedef {{element: Child, value: () => unknown}} Editor An undefined value is left out. */
/** @typedef {{name: string, label: string, required: boolean, depth: number, root: Schema}} Slot */

/** Deeper than this, as in a schema that holds itself, values are written as JSON. */
const maxDepth = 6;

/**
 * Follows references, and looks through "this or null".
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {Schema & {nullable?: boolean}}
 */
function resolve(schema, root, hops = 0) {
  if (typeof schema !== "object" || hops > 20) return {};
  if (schema.$ref?.startsWith("#")) {
    const keys = schema.$ref
      .split("/")
      .slice(1)
      .map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));
    return resolve(
      keys.reduce((within, key) => Object(within)[key] ?? {}, root),
      root,
      hops + 1,
    );
  }
  const choices = schema.anyOf ?? schema.oneOf ?? [];
  const others = choices.filter((choice) => choice.type !== "null");
  if (others.length === 1) return { ...resolve(others[0], root, hops + 1), nullable: choices.length > 1 };
  const types = [schema.type ?? []].flat();
  const real = types.filter((type) => type !== "null");
  return { ...schema, type: real.length === 1 ? real[0] : undefined, nullable: types.includes("null") };
}

/**
 * @param {Schema} given
 * @param {Slot} slot
 * @returns {Editor}
 */
function editor(given, slot) {
  const schema = resolve(given, slot.root);
  const needed = slot.required && !schema.nullable;
  const absent = slot.required ? null : undefined;
  /** @type {(control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, kind: string, read: (text: string) => unknown) => Editor} */
  const simple = (control, kind, read) => ({
    element: field(ident(slot.label), control, [kind, !needed && ", optional", schema.description && ` · ${schema.description}`]),
    value: () => (control.value === "" && !needed ? absent : read(control.value)),
  });
  const choices = schema.enum ?? (schema.type === "boolean" && [false, true]);
  if (choices) {
    const control = select(slot.name, [...(needed ? [] : [""]), ...choices.map((choice) => print(choice))]);
    return simple(control, schema.enum ? "choice" : "boolean", parse);
  }
  if (schema.type === "string") return simple(input(slot.name), schema.format ?? "text", (text) => text);
  if (schema.type === "integer" || schema.type === "number") {
    const pattern = String.raw`\s*-?(0|[1-9]\d*)${schema.type === "number" ? String.raw`(\.\d+)?([eE][+\-]?\d+)?` : ""}\s*`;
    return simple(input(slot.name, "", { pattern, required: needed, title: `Digits, as in JSON` }), schema.type, parse);
  }
  const make = (schema.properties && objectEditor) || (schema.type === "array" && !schema.prefixItems && listEditor);
  if (make && slot.depth < maxDepth) return needed ? make(schema, slot) : optional(slot, () => make(schema, slot), absent);
  const area = h(
    "textarea",
    { name: slot.name, rows: 2, required: needed, spellcheck: "false" },
    needed && schema.type === "object" && "{}",
  );
  return simple(area, "JSON", (text) => parseAs(slot.label, text));
}

/**
 * @param {string} what
 * @param {string} text
 */
export function parseAs(what, text) {
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new Error(`${what} is not JSON; text needs double quotes. ${cause}`, { cause });
  }
}

/**
 * @param {Slot} slot
 * @param {() => Editor} make
 * @param {unknown} absent
 * @returns {Editor}
 */
function optional(slot, make, absent) {
  /** @type {Editor | undefined} */
  let inner;
  const holder = h("div", { class: "stack outcome" });
  const box = h("input", { type: "checkbox", name: slot.name });
  box.addEventListener("change", () => fill(holder, (inner = box.checked ? make() : undefined)?.element));
  return { element: [check(`Give ${slot.label}`, box), holder], value: () => (inner ? inner.value() : absent) };
}

/**
 * @param {Slot} slot
 * @param {Child[]} content
 */
const group = (slot, ...content) => (slot.depth ? h("fieldset", {}, h("legend", {}, ident(slot.label)), content) : content);

/**
 * @param {Slot} slot
 * @param {string} label
 * @param {boolean} required
 */
const below = (slot, label, required) => ({ ...slot, name: `${slot.name}.${label}`, label, required, depth: slot.depth + 1 });

/** @type {(schema: Schema, slot: Slot) => Editor} */
function objectEditor(schema, slot) {
  const parts = Object.entries(schema.properties ?? {}).map(([key, part]) => ({
    key,
    ...editor(part, below(slot, key, schema.required?.includes(key) ?? false)),
  }));
  return {
    element: group(
      slot,
      parts.map((part) => part.element),
    ),
    value: () => Object.fromEntries(parts.map((part) => [part.key, part.value()])),
  };
}

/** @type {(schema: Schema, slot: Slot) => Editor} */
function listEditor(schema, slot) {
  /** @type {Set<Editor>} */
  const items = new Set();
  let made = 0;
  function add() {
    const item = editor(schema.items ?? {}, below(slot, String(++made), true));
    const remove = () => (items.delete(item), holder.remove(), adder.focus());
    const remover = h("button", { type: "button", "aria-label": `Remove ${made} from ${slot.label}`, click: remove }, "×");
    /** @type {HTMLElement} */
    const holder = h("div", { class: "item" }, h("div", { class: "stack" }, item.element), remover);
    items.add(item);
    adder.before(holder);
    /** @type {HTMLElement | null} */ (holder.querySelector("input, select, textarea, button"))?.focus();
  }
  const adder = h("button", { type: "button", click: add }, "Add to ", slot.label);
  return { element: group(slot, adder), value: () => [...items].map((item) => item.value()) };
}

/**
 * @param {Schema} schema
 * @returns {Editor}
 */
export function schemaEditor(schema) {
  const resolved = resolve(schema, schema);
  const slot = { name: "body", label: "body", required: true, depth: 0, root: schema };
  return editor({ ...resolved, type: resolved.type ?? (Object.keys(schema).length ? undefined : "object") }, slot);
}
