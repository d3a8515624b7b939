// The host sends something at least every 15 seconds, so longer silence is a dead connection.
const silence = 45_000;
const retry = 1000;

// Watches an actor and sends it commands, through any number of reconnects.
// Each event is shown once, and each command takes effect once.
export function connect(host, type, id, { onEvent, onStatus }) {
  const unanswered = new Map(); // By idempotency key, oldest first.
  let position = "0";
  let socket, timer;

  function open() {
    socket = new WebSocket(`ws://${host}/v1/actors/${type}/${encodeURIComponent(id)}/watch?after=${position}`);
    socket.onopen = () => {
      unanswered.forEach(({ line }) => socket.send(line));
      report();
    };
    socket.onmessage = ({ data }) => {
      after(silence, reconnect);
      receive(JSON.parse(data));
    };
    socket.onclose = reconnect;
    after(silence, reconnect);
  }

  function receive(message) {
    position = message.position ?? position;
    if (message.entry) onEvent(message.entry);
    if (!message.ref) return;
    if ([429, 503, 504].includes(message.status)) return reconnect(); // It may or may not have happened.
    unanswered.get(message.ref).resolve(message);
    unanswered.delete(message.ref);
    report();
  }

  function reconnect() {
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    after(retry, open);
    report();
  }

  function after(delay, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function report() {
    onStatus({ connected: socket.readyState === WebSocket.OPEN, waiting: unanswered.size });
  }

  open();
  return (command, body) => new Promise((resolve) => {
    const key = crypto.randomUUID();
    const line = JSON.stringify({ ref: key, type, id, command, body, idempotency_key: key });
    unanswered.set(key, { line, resolve });
    if (socket.readyState === WebSocket.OPEN) socket.send(line);
    report();
  });
}
