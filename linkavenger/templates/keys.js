// Each key clicks something that is on the page, so the page also works without this file.
let leaving = false;
addEventListener("submit", (event) => {
  if (leaving) event.preventDefault();
  leaving = true;
});
addEventListener("pageshow", () => { leaving = false; });
document.querySelector("#search select")?.addEventListener("change", (event) => event.target.form.submit());

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const candidates = [...document.querySelectorAll("[data-candidate]")];
  const focus = document.querySelector(".focus");
  const next = focus && candidates[candidates.indexOf(focus) + { arrowleft: -1, arrowright: 1 }[key]];
  const control = {
    a: focus?.querySelector("[name=accept]"),
    r: focus?.querySelector("[name=reject]"),
    "/": document.querySelector("[type=search]"),
    f: document.querySelector("#search select"),
  }[key] ?? [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  if (next) {
    focus.classList.remove("focus");
    next.classList.add("focus");
  } else if (control) {
    control.matches("input, select") ? control.focus() : control.click();
  } else {
    return;
  }
  event.preventDefault();
});
