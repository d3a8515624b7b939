// Tokens, and the trail of what admins did.

import { action, form, submit } from "../actions.js";
import { call, path } from "../api.js";
import { h, ident } from "../dom.js";
import { time } from "../format.js";
import { scopesOf } from "../identity.js";
import { jsonLine, print } from "../json.js";
import { paged } from "../live.js";
import { badge, card, field, heading, input, note, padded, quiet, row, select, table } from "../widgets.js";

/** @param {Token} token */
const revokeButton = ({ id, name }) =>
  action("Revoke", () => call("DELETE", path`/v1/tokens/${id}`).then(() => `${name} is revoked.`), {
    danger: true,
    ask: () => ({ title: `Revoke ${name}?`, body: "Every host refuses it at once. This cannot be undone." }),
  });

/** @param {Token[]} tokens */
const tokenTable = (tokens) =>
  table(tokens, "There are none but the hosts' own admin tokens.", [
    ["Name", (t) => ident(t.name)],
    ["Role", (t) => badge(t.role)],
    [
      "Limited to",
      (t) => [
        scopesOf(t).map((scope) => h("div", {}, scope)),
        t.max_rate ? `${t.max_rate} a second` : !scopesOf(t).length && quiet("–"),
      ],
    ],
    ["Created", (t) => time(t.created), "tight"],
    [
      "Expires",
      (t) => (t.expires ? row(time(t.expires), Date.parse(t.expires) < Date.now() && badge("expired")) : quiet("never")),
      "tight",
    ],
    ["Actions", revokeButton, "actions"],
  ]);

function tokenForm() {
  const name = input("name", "", { required: true });
  const role = select("role", [
    ["read", "read: looks"],
    ["call", "call: sends commands"],
    ["admin", "admin: everything"],
  ]);
  const expiry = input("expires_in", "720h", { placeholder: "never" });
  const limit = input("max_rate", "", { type: "number", min: 1, placeholder: "no limit" });
  const scopes = ["types", "ids", "topics", "subscriptions", "endpoints"].map((scope) => input(scope));
  async function create() {
    const listed = scopes.filter((box) => box.value).map((box) => [box.name, box.value.split(",").map((each) => each.trim())]);
    const wish = {
      name: name.value.trim(),
      role: role.value,
      expires_in: expiry.value.trim() || undefined,
      max_rate: limit.valueAsNumber || undefined,
    };
    /** @type {{token: string}} */
    const { token } = await call("POST", "/v1/tokens", { body: print({ ...wish, ...Object.fromEntries(listed) }) });
    const select = (/** @type {{target: HTMLInputElement}} */ event) => event.target.select();
    return note(
      "good",
      field(
        "Copy the token now. It is not shown again.",
        input("secret", token, { readonly: true, class: "mono", focus: select }),
      ),
    );
  }
  const controls = [
    row(field("Name", name), field("Role", role), field("Expires in", expiry), field("Requests a second", limit)),
    row(scopes.map((box) => field(`Only these ${box.name}`, box))),
    row(submit("Create", "admin"), quiet("Separate names with commas.")),
  ];
  return padded(form(controls, create));
}

/** @param {AuditLine[]} lines */
const auditTable = (lines) =>
  table(lines, "Nothing has been changed yet.", [
    ["Time", (line) => time(line.time), "tight"],
    ["Who", (line) => ident(line.who), "tight"],
    [
      "Action",
      (line) => [ident(`${line.action.split(" ")[0]} ${line.path}`), !!line.detail && h("div", {}, jsonLine(line.detail, 70))],
    ],
    ["Status", (line) => badge(String(line.status), line.status < 400 ? "good" : "bad")],
    ["From", (line) => [line.from, " ", line.host && quiet(`via ${line.host}`)]],
  ]);

export const accessPage = () => [
  heading("Access"),
  card("Tokens", paged("/v1/tokens", {}, tokenTable)),
  card("New token", tokenForm()),
  card("Audit trail", paged("/v1/audit", { limit: 25 }, auditTable)),
];
