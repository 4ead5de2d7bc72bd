// The case on the screen, those ahead of it and those behind. Only the reviewer ever moves from one to another.
import { ask, problem, waiting } from "./outbox.js";

const POLL = 1000; // milliseconds between looks for other reviewers' verdicts
const place = document.querySelector("#case");

export let current = null;
let show, visited, fetched, returned, behind, ended, version;
export const regrouped = new Set(); // the groups that verdicts on their way to the server will change
let loading = false, outdated = false;

export function start(filter = show) {
  [show, visited, fetched, returned, behind, ended] = [filter, new Set(), [], [], [], false];
  history.replaceState(null, "", `?show=${show}`);
  for (const button of document.querySelectorAll("nav button")) button.ariaPressed = button.dataset.show === show;
  document.querySelector("#skip").disabled = show === "audit"; // to skip hard links would flatter the audit
  display(null);
  refresh();
}

export function next() {
  if (current) behind.push(current);
  fetched = fetched.filter(isNew);
  display(returned.pop() ?? fetched.shift() ?? null);
  refresh();
}

export function previous() {
  if (behind.length) open(behind.pop());
}

// Show a screen now. The one that it covers comes next, unless it is of the same case.
export function open(screen) {
  [returned, behind] = [returned, behind].map((list) => list.filter((other) => other.key !== screen.key));
  if (current && current.key !== screen.key) returned.push(Object.assign(current, { revisited: true }));
  screen.revisited = visited.has(screen.key);
  display(screen);
  refresh();
}

export function mark(column) {
  if (!place.querySelector(`th[data-column="${column}"]`)) return;
  for (const part of place.querySelectorAll("[data-column]")) part.classList.toggle("marked", part.dataset.column === String(column));
}

export const isLoading = () => !current && !ended;

export const marked = () => place.querySelector("th.marked");

export function focus() {
  place.querySelector("h2").focus({ preventScroll: true });
}

function display(screen, column) {
  const focused = !document.activeElement.closest("search, #results, dialog, #problems");
  const boxes = () => [...place.querySelectorAll("[type=checkbox]")];
  if (current) current.ticks = new Map(boxes().map((box) => [box.value, box.checked]));
  current = screen;
  place.innerHTML = screen?.html ?? document.querySelector(ended ? "#done" : "#waiting").innerHTML;
  for (const box of boxes()) box.checked = screen.ticks?.get(box.value) ?? box.checked;
  screen?.covers.forEach((key) => visited.add(key));
  fetched = fetched.filter(isNew);
  mark(column ?? place.querySelector("[data-waits]")?.dataset.column ?? 0);
  if (column === undefined && place.getBoundingClientRect().top < 0) scrollTo(0, 0);
  if (focused) focus();
}

const isNew = (screen) => !screen.covers.some((key) => visited.has(key)) && !screen.groups.some((key) => regrouped.has(key));

// Fetch the counts and the next cases. Calls that come meanwhile are answered by one more.
export async function refresh() {
  outdated = true;
  if (loading) return;
  for (loading = true; outdated; ) {
    outdated = false;
    const [list, asked, settled] = [visited, current, !waiting.length];
    const renewable = asked?.shown.length || (asked?.groups.length && asked.revisited);
    try {
      const reply = await ask("/cases", { show, visited: [...visited], current: renewable ? { key: asked.key, shown: asked.shown } : null });
      if (settled && !outdated && !waiting.length) regrouped.clear();
      problem("", {}, "loading");
      if (list === visited) take(reply, settled && !outdated && !waiting.length && asked === current);
    } catch (error) {
      version = null;
      problem(error.message, {}, "loading");
    }
  }
  loading = false;
}

function take(reply, undisturbed) {
  const status = document.querySelector("#status");
  if (status.html !== reply.status) status.innerHTML = status.html = reply.status;
  [version, fetched, ended] = [reply.version, reply.screens.filter(isNew), !reply.screens.length];
  if (!current) {
    if (fetched.length || !place.querySelector("button")) display(fetched.shift() ?? null);
  } else if (undisturbed && reply.current?.groups.length) {
    display(Object.assign(current, reply.current, { revisited: false }));
  } else if (undisturbed && reply.current && reply.current.html !== current.html) {
    // The candidates keep their places. `seen` stays too, so a verdict that shows only now is still asked about.
    display(Object.assign(current, { html: reply.current.html }), marked()?.dataset.column);
  }
}

addEventListener("sent", refresh);
setInterval(async () => {
  const reply = await ask("/version").catch(() => ({}));
  if (reply.version !== version) refresh();
}, POLL);
