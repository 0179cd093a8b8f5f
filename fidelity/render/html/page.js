// Adds filters, keys, and scrolling of both sides. The page can be read without it.
"use strict";

const ITEM = ".changes li";
const SIDES = ["seed", "candidate"];
const NEIGHBOURS = 12;
const items = [...document.querySelectorAll(ITEM)];
const searched = new Map();
let current = null;

const reviewOf = (element) => element.closest(".review");
const itemsOf = (review) => [...review.querySelectorAll(ITEM)];
const number = (count) => count.toLocaleString("en");

// Of all the list, only one change is a stop for the Tab key.
function setStop(item, isStop) {
  for (const each of [item, ...item.querySelectorAll("a")]) each.tabIndex = isStop ? 0 : -1;
}

function update(review) {
  const all = itemsOf(review);
  const shown = all.filter((item) => !item.hidden);
  const index = shown.indexOf(current);
  for (const item of all) if (item.tabIndex === 0) setStop(item, false);
  if (shown.length) setStop(shown[Math.max(index, 0)], true);
  const count = number(shown.length);
  let words = index < 0 ? `${count} change${shown.length === 1 ? "" : "s"}` : `Change ${number(index + 1)} of ${count}`;
  if (shown.length < all.length) words += ` (${number(all.length - shown.length)} filtered out)`;
  review.querySelector(".position").textContent = words;
}

function filter(review) {
  const choices = [...review.querySelectorAll(".controls select")].filter((choice) => choice.value);
  const words = review.querySelector(".controls input").value.trim().toLowerCase();
  for (const item of itemsOf(review)) {
    if (words && !searched.has(item)) searched.set(item, item.textContent.replaceAll("\u00a0", " ").toLowerCase());
    const chosen = choices.every((choice) => item.dataset[choice.name] === choice.value);
    item.hidden = !chosen || (words !== "" && !searched.get(item).includes(words));
  }
  if (current?.hidden) deselect();
  update(review);
}

function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

// On a long page, what is out of sight has only an estimated size, which would throw the scrolling off.
function layOutAround(block) {
  for (const direction of ["previousElementSibling", "nextElementSibling"]) {
    let each = block;
    for (let count = 0; each && count < NEIGHBOURS; each = each[direction]) {
      if (each.hidden) continue;
      each.classList.add("laid-out");
      count++;
    }
  }
}

// Scrolls the pane alone, where scrollIntoView would move the page too.
function bringInto(pane, target) {
  unfold(target);
  layOutAround(target.closest(".block"));
  const frame = pane.getBoundingClientRect();
  const place = target.getBoundingClientRect();
  pane.scrollTop += place.top - frame.top - pane.clientHeight / 3;
  const across = (target.closest("td, th") ?? target).getBoundingClientRect();
  if (across.left < frame.left + 48 || across.right > frame.left + pane.clientWidth) {
    pane.scrollLeft += across.left - frame.left - pane.clientWidth / 3;
  }
}

function showMarks(item, still) {
  for (const side of SIDES) {
    const target = document.getElementById(`${item.id}-${side}`);
    const pane = target?.closest(".pane");
    if (pane && pane !== still) bringInto(pane, target);
  }
}

function deselect() {
  for (const mark of document.querySelectorAll(".current")) mark.classList.remove("current");
  current?.removeAttribute("aria-current");
  current = null;
}

// `clicked` is a pane that must stay still under the pointer.
function select(item, { focus = true, clicked = null } = {}) {
  const review = reviewOf(item);
  const left = current && reviewOf(current);
  if (item.hidden) {
    for (const control of review.querySelectorAll(".controls select, .controls input")) control.value = "";
    filter(review);
  }
  deselect();
  current = item;
  item.setAttribute("aria-current", "true");
  if (left && left !== review) update(left);
  update(review);
  for (const mark of review.querySelectorAll(`[data-of~="${item.id}"]`)) mark.classList.add("current");
  layOutAround(item);
  showMarks(item, clicked);
  if (!clicked) review.scrollIntoView({ block: "nearest" });
  item.scrollIntoView({ block: "nearest" });
  if (focus) item.focus({ preventScroll: true });
}

// Goes on from the current change, unless the reader has gone to another document since.
function step(distance, from, focus) {
  const shown = items.filter((item) => !item.hidden);
  const review = from.closest("section")?.querySelector(".review") ?? reviewOf(from);
  const own = shown.filter((item) => reviewOf(item) === review);
  const goesOn = current && (!own.length || reviewOf(current) === review);
  const next = goesOn
    ? shown.at((shown.indexOf(current) + distance) % shown.length)
    : (own.length ? own : shown).at(distance > 0 ? 0 : -1);
  if (next) select(next, { focus: focus || reviewOf(next) !== review });
}

function enter(review, side) {
  const pane = review?.querySelector(`.pane.${side}`);
  const mark = pane?.querySelector(".current");
  (mark ?? pane)?.focus({ preventScroll: Boolean(mark) });
}

function onKey(event) {
  const from = event.target;
  if (event.ctrlKey || event.metaKey || event.altKey || !items.length) return;
  if (from.matches("input") && event.key === "Enter") return step(1, from, true);
  if (from.matches("input, select")) return;
  const item = from.closest(ITEM);
  const review = reviewOf(from) ?? reviewOf(current ?? items[0]);
  const shown = () => itemsOf(review).filter((each) => !each.hidden);
  const actions = {
    n: () => step(1, from, true),
    p: () => step(-1, from, true),
    s: () => enter(review, "seed"),
    c: () => enter(review, "candidate"),
    l: () => review.querySelector(`${ITEM}[tabindex="0"]`)?.focus(),
    "/": () => review.querySelector(".controls input")?.focus(),
  };
  if (item) {
    actions.ArrowDown = () => select(shown()[shown().indexOf(item) + 1] ?? item);
    actions.ArrowUp = () => select(shown()[shown().indexOf(item) - 1] ?? item);
    actions.Home = () => select(shown()[0]);
    actions.End = () => select(shown().at(-1));
    if (from === item) actions.Enter = () => select(item);
  }
  const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function onClick(event) {
  const from = event.target;
  const button = from.closest(".controls button");
  if (button) return step(Number(button.value), button, false);
  const link = from.closest("a[href^='#']");
  const target = link && document.getElementById(link.hash.slice(1));
  const item = from.closest(ITEM);
  if (target?.matches(ITEM)) {
    event.preventDefault();
    select(target, { clicked: from.closest(".pane") });
  } else if (item && target?.closest(".pane")) {
    event.preventDefault();
    select(item, { focus: false });
    enter(reviewOf(item), SIDES.find((side) => target.closest(`.pane.${side}`)));
  } else if (target) {
    unfold(target);
  } else if (item && getSelection().isCollapsed) {
    select(item);
  }
}

function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(ITEM)) select(target);
}

for (const item of items) setStop(item, false);
for (const review of document.querySelectorAll(".review.with-list")) {
  for (const part of review.querySelectorAll(".controls, .keys")) part.hidden = false;
  review.querySelector(".controls").addEventListener("input", () => filter(review));
  update(review);
}
document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
addEventListener("hashchange", followAddress);
for (const first of document.querySelectorAll(`${ITEM}:first-child`)) showMarks(first);
followAddress();
