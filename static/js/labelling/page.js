// The labelling page. It holds a small hand of items, so the next one never waits for the network.

import { CardView, byId } from "./card.js";
import { Outbox, post } from "./outbox.js";

const start = JSON.parse(byId("start").textContent);
const TOP_UP_AT = 3;
const PAUSE_THAT_IS_A_BREAK_MS = 5 * 60_000;
const TROUBLES = { offline: "no connection", "signed-out": "signed out", refused: "the server did not take them" };

const outbox = new Outbox(start.outbox, start.syncUrl, { holding, receive, showStatus });
const isEditing = Boolean(start.returnUrl);
const hand = start.cards.filter((card) => isEditing || !outbox.has(card.assignment));
const behind = [];
let { halt, done, left } = start;
let view = null;
let isFlagging = false;
let hasSaved = false;
let [workingSince, lastAnswerAt] = [Date.now(), Date.now()];

function holding() {
  const isLow = hand.length <= (hand[0]?.is_practice ? 0 : TOP_UP_AT);
  return isLow && !halt ? hand.map((card) => card.assignment) : null;
}

function show() {
  isFlagging = false;
  byId("item").hidden = !hand.length;
  byId("end").hidden = hand.length > 0;
  view = hand.length ? new CardView(hand[0], { blurs: start.blurs, onComplete: () => submit("answer") }) : null;
  showStatus();
  if (!view) byId("end").focus();
}

function showStatus() {
  const total = done + (halt ? hand.filter((card) => !card.isCounted).length : Math.max(left, 0));
  Object.assign(byId("progress"), { max: total || 1, value: done });
  byId("count").textContent = `${done.toLocaleString()} done, ${halt ? "" : "up to "}${(total - done).toLocaleString()} to go`;
  const waiting = `${outbox.size} not saved yet: ${TROUBLES[outbox.trouble]}`;
  byId("saving").textContent = outbox.size ? (outbox.trouble ? waiting : "Saving…") : hasSaved ? "Saved" : "";
  byId("saving").className = outbox.size && outbox.trouble ? "badge warn" : "";
  byId("signed-out").hidden = outbox.trouble !== "signed-out";
  const ending = outbox.size ? "waiting" : (halt ?? "waiting");
  for (const part of byId("end").querySelectorAll("[data-halt]")) part.hidden = part.dataset.halt !== ending;
  byId("finish").hidden = ending === "waiting";
  const usable = { back: behind.length > 0, help: true, suggest: true, context: view?.card.context.some(Boolean) };
  for (const button of document.querySelectorAll("[data-act]")) {
    button.disabled = !(button.dataset.act in usable ? usable[button.dataset.act] : view && !view.isLocked);
  }
}

function submit(action) {
  const { card } = view;
  Object.assign(card, { values: action === "answer" ? view.values : {}, comment: view.comment });
  const seconds = Math.round(performance.now() - view.shownAt) / 1000;
  outbox.put({ assignment: card.assignment, action, values: card.values, comment: card.comment, seconds });
  byId("problem").hidden = true;
  if (!card.is_practice && !card.isCounted && !isEditing) [done, left, card.isCounted] = [done + 1, left - 1, true];
  if (card.is_practice && action === "answer") view.lock(); // it stays up for its feedback
  else advance();
  outbox.send();
  showStatus();
}

function advance() {
  const card = hand.shift();
  if (!card.is_practice) behind.push(card);
  show();
  if (Date.now() - lastAnswerAt > PAUSE_THAT_IS_A_BREAK_MS) workingSince = Date.now();
  lastAnswerAt = Date.now();
  if (start.breakMinutes && Date.now() - workingSince > start.breakMinutes * 60_000) byId("rest").showModal();
}

function receive({ receipts, cards, halt: newHalt }) {
  for (const { assignment, error, feedback } of receipts) {
    const isOnScreen = view?.isLocked && view.card.assignment === assignment;
    if (error) {
      Object.assign(byId("problem"), { hidden: false, textContent: `An answer was not saved. ${error}` });
      // If the item is still ours, the server deals it again, as it now stands.
      const index = behind.findIndex((card) => card.assignment === assignment);
      if (index >= 0 && !isEditing) [done, left, halt] = [done - behind.splice(index, 1).length, left + 1, null];
    }
    if (isOnScreen) feedback ? view.showFeedback(feedback) : advance();
    hasSaved = !error;
  }
  if (isEditing && hasSaved && !hand.length) location.assign(start.returnUrl);
  if (!cards) return;
  const known = new Set([...hand, ...behind].map((card) => card.assignment));
  hand.push(...cards.filter((card) => !known.has(card.assignment) && !outbox.has(card.assignment)));
  halt = newHalt;
  if (!view) show();
}

function confirm() {
  if (isFlagging) return submit("flag");
  if (!view.isLocked) return view.complete();
  if (!byId("feedback").hidden) {
    advance();
    outbox.send();
  }
}

const ACTIONS = {
  back() {
    hand.unshift(behind.pop());
    show();
  },
  skip: () => submit("skip"),
  flag() {
    isFlagging = true;
    view.offer("Flag it");
    view.askForComment("What is wrong with this item? (optional)");
  },
  comment: () => view.askForComment(),
  context: () => view.showContext(),
  help: () => byId("help").showModal(),
  suggest() {
    byId("suggest").querySelector("form").reset();
    byId("id_term").value = view?.card.term ?? "";
    byId("suggest").showModal();
  },
};

function leaveComment() {
  if (isFlagging) view.offer("");
  isFlagging = false;
  byId("passage").focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (event.target === byId("comment")) {
    if (key === "enter" && !byId("confirm").hidden) confirm();
    else if (key === "enter" || key === "escape") leaveComment();
    else return;
  } else if (key === "enter") {
    if (!view || view.isBlurred || event.target.closest("button, a, summary")) return;
    confirm();
  } else if (!start.usesKeys || event.repeat) {
    return;
  } else if (view && (key === "arrowdown" || key === "arrowup") && !event.target.closest("details")) {
    view.move(key === "arrowdown" ? 1 : -1);
  } else if (key === "g") {
    byId("guidelines").open = !byId("guidelines").open;
  } else if (!view?.press(key)) {
    const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (!button) return;
    button.click();
  }
  event.preventDefault();
}

async function sendSuggestion(event) {
  if (event.submitter.formMethod === "dialog") return;
  event.preventDefault();
  const response = await post(event.target.action, new FormData(event.target)).catch(() => null);
  event.target.querySelector(".error").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  byId("suggest").close();
  byId("saving").textContent = "Suggestion sent";
}

document.addEventListener("keydown", onKey);
for (const button of document.querySelectorAll("[data-act]")) button.onclick = ACTIONS[button.dataset.act];
byId("confirm").onclick = confirm;
byId("reveal").onclick = () => view.blur(false);
byId("suggest").onsubmit = sendSuggestion;
byId("rest").onclose = () => (workingSince = Date.now());
byId("guidelines").open = matchMedia("(min-width: 64rem)").matches;
document.body.classList.toggle("keyless", !start.usesKeys);
if (!isEditing) [done, left] = [done + start.cards.length - hand.length, left - start.cards.length + hand.length];
show();
outbox.send();
