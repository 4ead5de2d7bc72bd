// What each button does. A key presses a button of the case that is on the screen at that moment.
import * as cases from "./cases.js";
import { ask, post, problem, waiting } from "./outbox.js";

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const [search, results, dialog, saved] = ["#search", "#results", "dialog", "#saved"].map($);
const TYPING = 150; // milliseconds of rest before a search
const PAUSE = 300; // and before keys count again, once one has found no case

// This tab's own actions, which are all that it can undo. Their times outlast a reload.
const actions = JSON.parse(sessionStorage.actions ?? "[]");
let latest = "", previewed, missed = { time: -Infinity, count: 0 };

function tell(text = latest, hint = false) {
  latest = text;
  saved.textContent = text && (waiting.length && !hint ? `Saving: ${text}` : text);
  $("#undo").disabled = !actions.length;
  sessionStorage.actions = JSON.stringify(actions.filter((action) => action.time).map(({ time, says }) => ({ time, says })));
}

function save(action, answer) {
  const { screen, said, says, audit } = action;
  actions.push(action);
  post({
    async send(again) {
      action.time = (await ask("/verdict", { said, seen: screen.seen, groups: action.groups, answer, audit, again })).time;
      screen.seen.push(action.time);
      if (waiting.length === 1) latest = `Saved: ${says}`;
    },
    refused(error) {
      if (!actions.includes(action)) return; // it was undone meanwhile
      actions.splice(actions.indexOf(action), 1);
      const conflict = { Overrule: () => save(action, "overrule"), ...(error.both && { "Keep both": () => save(action, "both") }) };
      const ways = { ...(error.status === 409 && conflict), "Drop mine"() {}, "Show the case": () => again(screen) };
      problem(`Not saved: ${says}. ${error.message}`, ways).dataset.unsaved = "";
      latest = `Not saved: ${says}`;
    },
  });
  tell(says);
}

function ticked(button) {
  const [on, off] = [true, false].map((state) => all("#case [type=checkbox]").filter((box) => box.checked === state).map((box) => box.value));
  const split = button.dataset.ticked === "split";
  const said = split
    ? on.flatMap((one) => off.map((other) => [one, other, "reject", null]))
    : on.map((pair) => [...pair.split(" "), button.dataset.ticked, null]);
  return [said, `${on.length} ${button.dataset.says}`];
}

function decide(button) {
  const [said, says] = button.dataset.ticked ? ticked(button) : [JSON.parse(button.dataset.said), button.dataset.says];
  if (!said.length) return tell(button.dataset.ticked === "split" ? "Tick the records to split off, but not all." : "Tick some pairs first.", true);
  if (button.dataset.key === "k" && $("#case :checked")) return tell("Some records are ticked. Split them off, or take the ticks away.", true);
  const { groups } = cases.current, moved = button.dataset.ticked ? [0] : Number(button.dataset.key) ? [0, button.dataset.key] : [];
  for (const place of groups.length ? moved : []) cases.regrouped.add(groups[place]);
  save({ screen: cases.current, said, says, groups, audit: $("#case article").dataset.audit });
  const candidate = button.closest("th[data-column]");
  candidate?.removeAttribute("data-waits");
  const other = button.dataset.stays && $("#case [data-waits]");
  if (!other) return cases.next();
  candidate.querySelector(".standing").textContent = button.dataset.stays;
  cases.mark(other.dataset.column);
}

function closeSearch() {
  search.value = "";
  results.replaceChildren();
  cases.focus();
}

async function look(key, shown) {
  const screen = await ask("/case", { key, shown });
  closeSearch();
  cases.open(screen);
}

// As it is now, with the verdicts that were in the way. Lists and relations cannot be asked for.
function again(screen) {
  if (!screen.shown.length && !screen.groups.length) return cases.open(screen);
  look(screen.key, screen.shown).catch((error) => problem(error.message));
}

function inDialog(text) {
  dialog.replaceChildren(Object.assign(document.createElement("h2"), { id: "asked", textContent: text }));
  if (!dialog.open) dialog.showModal();
}

const commands = {
  filter: (button) => cases.start(button.dataset.show),
  skip: cases.next,
  previous: cases.previous,
  mark: (button) => cases.mark(button.dataset.column),
  search: () => search.focus(),
  open: (button) => look(button.dataset.iri),
  close: () => dialog.close(),
  async compare(button) {
    if (!$("#case [data-do=search]")) return problem("First open the entity that you want to compare it with.");
    await look(cases.current.key, [button.dataset.iri, ...cases.current.shown]);
    cases.mark(0);
  },
  tick() {
    const boxes = all("#case [type=checkbox]"), state = !boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = state;
  },
  undo() {
    const action = actions.pop();
    post({
      async send() {
        if (action.time) await ask(`/undo/${encodeURIComponent(action.time)}`, {});
        if (waiting.length === 1) latest = `Undone: ${action.says}`;
        if (!action.screen) cases.start(); // it is from before a reload, so its case must be fetched
      },
      refused: (error) => problem(`Not undone: ${action.says}. ${error.message}`),
    });
    cases.regrouped.clear();
    tell(`undoing that ${action.says}`);
    if (action.screen) cases.open(action.screen);
  },
  async refit(button) {
    inDialog("Working out what would change…");
    while (waiting.length) await new Promise((sent) => addEventListener("sent", sent, { once: true }));
    previewed = await ask(`/preview/${button.dataset.what ?? "refit"}`, {});
    dialog.innerHTML = previewed.html;
    $("#asked").focus();
  },
  async apply() {
    inDialog("Applying…");
    await ask(`/apply/${previewed.name}`, {});
    dialog.close();
    tell("The model and its links have changed.");
    cases.start();
  },
};

addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The second half of a double click would land on the next case.
  if (button.dataset.said || button.dataset.ticked) return event.detail > 1 || decide(button);
  try {
    await commands[button.dataset.do]?.(button);
  } catch (error) {
    dialog.close();
    problem(error.message);
  }
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  if (event.target.closest("search, #results")) {
    if (event.key === "Escape") closeSearch();
    if (event.key === "Enter" && event.target === search) find(true);
    return;
  }
  const key = event.key.toLowerCase(), step = { arrowleft: -1, arrowright: 1 }[key];
  if (event.repeat || !$("#keys").checked) return;
  // Keys that outrun the server must not land on cases that arrive in the midst of them.
  if (/^[1-4aknrux]$/.test(key) && (cases.isLoading() || event.timeStamp < missed.time + PAUSE)) {
    missed = { time: event.timeStamp, count: missed.count + 1 };
    const Close = () => (missed.count = 0);
    return problem(`Keys that came before the next case did nothing: ${missed.count}. No case was skipped.`, { Close }, "missed");
  }
  const own = { a: ".accept", r: ".reject" }[key];
  const button = (own && cases.marked()?.querySelector(own)) || all("button[data-key]").find((one) => one.dataset.key === key);
  if (key === "/") search.focus();
  else if (key === "m") $("#problems button")?.focus();
  else if (step && cases.marked()) cases.mark(Number(cases.marked().dataset.column) + step);
  else if (button) button.click();
  else return;
  event.preventDefault();
});

async function find(andGo) {
  clearTimeout(search.timer);
  const query = search.value;
  const reply = query.trim() ? await ask(`/search?${new URLSearchParams({ for: query })}`).catch((error) => void problem(error.message)) : { html: "" };
  if (!reply || query !== search.value) return;
  if (andGo || !results.contains(document.activeElement)) results.innerHTML = reply.html;
  if (andGo) results.querySelector("button")?.focus();
}

search.addEventListener("input", () => {
  clearTimeout(search.timer);
  search.timer = setTimeout(find, TYPING);
});
addEventListener("sent", () => tell());
addEventListener("answered", cases.focus);
const asked = new URLSearchParams(location.search).get("show");
cases.start(all("nav button").some((button) => button.dataset.show === asked) ? asked : "open");
tell();
