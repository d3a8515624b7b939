import { host } from "./host.js";
import { connect } from "./live.js";

const room = new URLSearchParams(location.search).get("room") || "lobby";
const [heading, status, messages, refusal, name, text] =
  ["room", "status", "messages", "refusal", "name", "text"].map((id) => document.getElementById(id));
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// Strings given to append become text nodes, so nothing that people type is ever markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const ask = connect(host, "room", room, {
  onEvent({ data, time }) {
    messages.append(element("li", element("bdi", data.name), element("time", clock.format(new Date(time))), element("p", data.text)));
  },
  onStatus({ connected, waiting }) {
    status.className = connected ? "connected" : "";
    status.textContent = connected ? "Connected" : `Waiting for the room at ${host}…${waiting ? ` ${waiting} to send` : ""}`;
  },
});

document.querySelector("form").onsubmit = async (event) => {
  event.preventDefault();
  const said = { name: name.value, text: text.value };
  text.value = refusal.textContent = "";
  const answer = await ask("say", said);
  if (answer.status !== 200) {
    refusal.textContent = `Not sent: ${answer.body.detail}`;
    text.value ||= said.text;
  }
};

document.title = heading.textContent = `#${room}`;
