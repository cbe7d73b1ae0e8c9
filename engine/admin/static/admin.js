// Keyboard shortcuts and small comforts. Every decision is a plain form, and works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
const FIELDS = "textarea, select, input:not([type=checkbox])";

// Shortcuts. An element with data-key is clicked, or focused if it is a field.
const keysOff = document.getElementById("keys-off");
if (keysOff) {
  keysOff.checked = localStorage.getItem("keys-off") === "true";
  keysOff.addEventListener("change", () => localStorage.setItem("keys-off", keysOff.checked));
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || !event.key) return;
  const field = event.target.closest(FIELDS);
  const sheet = document.querySelector(".sheet:popover-open");
  const held = event.ctrlKey || event.metaKey;
  if (sheet) {
    if (event.key === "Enter" && field) press(sheet.querySelector("button[name^=action]"), event);
  } else if (field && event.key === "Escape") {
    field.blur();
  } else if (field?.matches("[data-one-line], [data-picker] input") && event.key === "Enter" && !held) {
    event.preventDefault();
  } else if (held || (!field && !keysOff?.checked)) {
    const key = (held ? "ctrl+" : "") + event.key.toLowerCase();
    const element = all("[data-key]").find((one) => one.dataset.key.split(" ").includes(key));
    if (element) press(element, event);
    else inList(key, event);
  }
});

const followsApproval = sessionStorage.getItem("last-action") === "approve";
sessionStorage.removeItem("last-action");
on("submit", "#decision", (_, event) => sessionStorage.setItem("last-action", event.submitter?.value));

function press(element, event) {
  event.preventDefault();
  // A key that is held down must not approve one item after the other.
  if (event.repeat) return;
  // Nor must a key that is pressed twice. The buttons of a page that has just opened are still animated.
  const isApproval = element.matches(".decisions [value=approve]");
  if (isApproval && followsApproval && element.getAnimations().length) return;
  element.matches(FIELDS) ? element.focus() : element.click();
}

function inList(key, event) {
  const rows = all("[data-row]");
  const current = event.target.closest("[data-row]");
  if (key === "x") current?.querySelector("input[type=checkbox]")?.click();
  if (key === "e") current?.querySelector("a.title").click();
  if (key === "j" || key === "k") {
    const row = rows[rows.indexOf(current) + (key === "j" ? 1 : -1)];
    row?.querySelector("a.title").focus();
    row?.scrollIntoView({ block: "nearest" });
  }
}

// Several at once
function showSelection() {
  const boxes = all("[data-row] > input:enabled");
  const count = boxes.filter((box) => box.checked).length;
  for (const button of all("[data-needs-selection]")) button.disabled = !count;
  for (const output of all("#several output")) output.value = count ? `(${count})` : "";
  for (const box of all("[data-select-all]")) box.checked = count > 0 && count === boxes.length;
}
on("change", "#several input[type=checkbox]", (box) => {
  if (box.matches("[data-select-all]")) for (const other of all("[data-row] > input:enabled")) other.checked = box.checked;
  showSelection();
});
showSelection();

// An edit is not lost by a stray click, and a double click decides once.
const decision = document.querySelector("#decision, #write");
let leaving = false;
on("input", ":is(#decision, #write) [name^='value:']", () => decision.toggleAttribute("data-unsaved", true));
on("submit", "form[method=post]", (form, event) => {
  if (event.submitter?.formMethod === "dialog") return;
  const question = event.submitter?.dataset.confirm;
  if (leaving || (question && !confirm(question))) return event.preventDefault();
  leaving = form.matches("#decision, #several, #write");
  setTimeout(() => (leaving = false), 5000);
});
on("htmx:before:request", "[hx-get$='/idle']", (_, event) => decision.hasAttribute("data-unsaved") && event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (!leaving && decision?.hasAttribute("data-unsaved")) event.preventDefault();
});

// A field and its quote on the crawled page lead to each other.
function showQuote(name, { scrollPage }) {
  const marks = all(".crawled mark");
  for (const mark of marks) mark.classList.toggle("current", mark.dataset.fields.split(" ").includes(name));
  const first = document.querySelector(".crawled .current");
  const pane = document.querySelector(".crawled");
  if (!first) return;
  pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
  if (scrollPage) first.scrollIntoView({ block: "nearest" });
}
on("focusin", "[data-field]", (field) => showQuote(field.dataset.field, { scrollPage: false }));
on("click", ".quote, .field .sentence blockquote", (quote) => showQuote(quote.closest("[data-field]").dataset.field, { scrollPage: true }));
on("click", ".crawled mark", (mark) => {
  const field = all("[data-field]").find((one) => mark.dataset.fields.split(" ").includes(one.dataset.field));
  field.querySelector(`${FIELDS}, .quote`).focus();
});

function fill(field, value) {
  field.value = value;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
on("click", "[data-fill]", (button) => fill(document.getElementById(button.dataset.fill), button.value));
on("change", "[data-sets]", (choice) => {
  // The focus stays on the radio button, so that the arrow keys go on working.
  const field = document.getElementById(choice.dataset.sets);
  field.value = choice.dataset.to;
  field.dispatchEvent(new Event("input", { bubbles: true }));
});
on("click", "[data-pick]", (button) => {
  const picker = button.closest("[data-picker]");
  const select = picker.querySelector("select");
  if (![...select.options].some((option) => option.value === button.value)) {
    select.prepend(new Option(button.textContent, button.value));
  }
  fill(select, button.value);
  picker.querySelector("input").value = "";
  picker.querySelector(".hits").replaceChildren();
});

// A post in the calendar can be dragged to another day. Its link "Move" does the same without a mouse.
let dragged = null;
on("dragstart", ".planned", (post) => (dragged = post.querySelector("a.move")));
function markDropTarget(day) {
  for (const one of all("[data-day]")) one.classList.toggle("drop-target", one === day);
}
for (const type of ["dragenter", "dragover"]) {
  on(type, "[data-day]", (day, event) => {
    if (!dragged) return;
    event.preventDefault();
    markDropTarget(day);
  });
}
on("dragend", ".planned", () => markDropTarget((dragged = null)));
on("drop", "[data-day]", (day, event) => {
  if (!dragged) return;
  event.preventDefault();
  if (day.contains(dragged)) return;
  const form = document.getElementById("drop");
  form.action = dragged.href;
  form.elements.day.value = day.dataset.day;
  form.submit();
});

// A redo's preview belongs to the choice for which it was made.
on("change", "select[name=what]", () => document.getElementById("redo")?.remove());

// Filters stand in the address, so that Back returns to the same list.
on("input", "[data-in-address]", (form) => history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`));

// What was typed before htmx was ready is searched for then.
on("htmx:after:init", "[hx-trigger^=input]", (element) => {
  const typed = [element, ...all("input", element)].find((one) => one.type === "search" && one.value !== one.defaultValue);
  typed?.dispatchEvent(new Event("input", { bubbles: true }));
});

// The overview rests in a hidden tab, and says when its figures are stale.
on("htmx:before:request", "#status", (_, event) => document.hidden && event.preventDefault());
on("htmx:finally:request", "#status", (_, event) => {
  if (!document.hidden) document.getElementById("offline").hidden = event.detail.ctx.response?.status === 200;
});

// A chosen file is uploaded at once. What is too large for a request is refused here, which keeps what was typed.
for (const button of all("[data-upload]")) button.hidden = true;
on("change", ".media-editor input[type=file]", (input) => {
  const editor = input.closest(".media-editor");
  const refusal = editor.querySelector("[data-refusal]");
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  refusal.hidden = size <= Number(editor.dataset.limit);
  if (!refusal.hidden) {
    refusal.role = "alert";
    refusal.textContent = editor.dataset.tooLarge;
    input.value = "";
  } else if (input.files.length) {
    editor.querySelector("[data-uploading]").hidden = false;
    input.form.requestSubmit(editor.querySelector("[data-upload]"));
  }
});
