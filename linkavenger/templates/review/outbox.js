// Verdicts are sent one after another in the order of the keys, and none is dropped if sending fails.
const RETRY = 2000; // milliseconds
const AWAY = "The review's server does not answer. If it has stopped, start it again with --port " + location.port + ".";

export const waiting = [];
const problems = document.querySelector("#problems");

export async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  if (!response) throw new Error(AWAY);
  const reply = await response.json().catch(() => ({ error: `The server answered: ${response.statusText}.` }));
  if (!response.ok || reply.error) throw Object.assign(new Error(reply.error), reply, { status: response.status });
  return reply;
}

// A message that stays until one of its ways on is taken. One with the same name takes its place.
export function problem(text, ways = { Close() {} }, name = text) {
  const earlier = [...problems.children].find((note) => note.dataset.name === name);
  if (text && earlier?.firstChild.data === text) return earlier;
  earlier?.remove();
  if (!text) return null;
  const note = Object.assign(document.createElement("p"), { className: "note", textContent: text });
  note.dataset.name = name;
  for (const [label, way] of Object.entries(ways)) {
    const onclick = () => (note.remove(), way(), dispatchEvent(new Event("answered")));
    note.append(Object.assign(document.createElement("button"), { textContent: label, onclick }));
  }
  return problems.appendChild(note);
}

// `job.send` gives a promise, and `job.refused` is told if the server will never take it.
export async function post(job) {
  if (waiting.push(job) > 1) return;
  for (let again = false; waiting.length; ) {
    try {
      await waiting[0].send(again);
    } catch (error) {
      again = !(error.status < 500);
      if (again) {
        await new Promise((retry) => {
          problem(`Your last verdicts are not saved yet. Keep this tab open: it tries again by itself. ${error.message}`, {}, "unsent");
          setTimeout(retry, RETRY);
        });
        continue;
      }
      waiting[0].refused(error);
    }
    again = false;
    waiting.shift();
    problem("", {}, "unsent");
    dispatchEvent(new Event("sent"));
  }
}

addEventListener("beforeunload", (event) => {
  if (waiting.length || problems.querySelector("[data-unsaved]")) event.preventDefault();
});
