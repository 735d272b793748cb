// One item on the screen: its text, its questions, and which of them the keys answer.

export const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class CardView {
  constructor(card, { blurs, onComplete }) {
    Object.assign(this, { card, onComplete, values: { ...card.values }, active: 0, shownAt: performance.now() });
    this.isRevisit = Object.keys(card.values).length > 0;
    byId("term").textContent = card.term;
    byId("practice").hidden = !card.is_practice;
    byId("text").innerHTML = card.html; // escaped and cut on the server, which counts code points
    [byId("before").textContent, byId("after").textContent] = card.context;
    byId("notes").replaceChildren(...card.notes.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]));
    byId("questions").replaceChildren(...card.questions.map((question, index) => this.#question(question, index)));
    byId("comment").value = card.comment;
    byId("comment-label").textContent = "Comment";
    byId("commenting").hidden = !card.comment;
    byId("feedback").hidden = true;
    this.offer(this.isRevisit ? "Keep these answers" : "");
    this.showContext(false);
    this.#mark();
    this.blur(blurs);
    scrollTo(0, 0);
  }

  get comment() {
    return byId("comment").value.trim();
  }

  blur(isBlurred) {
    this.isBlurred = isBlurred;
    byId("item").classList.toggle("blurred", isBlurred);
    byId("passage").inert = byId("questions").inert = byId("term").ariaHidden = isBlurred;
    byId("reveal").hidden = !isBlurred;
    byId(isBlurred ? "reveal" : "passage").focus({ preventScroll: true });
  }

  showContext(isShown = byId("before").hidden) {
    byId("before").hidden = byId("after").hidden = !isShown;
  }

  askForComment(label = "Comment") {
    byId("comment-label").textContent = label;
    byId("commenting").hidden = false;
    byId("comment").focus();
  }

  // Shows the button that Enter presses, or with no label hides it.
  offer(label) {
    byId("confirm").hidden = !label;
    byId("confirm").firstChild.textContent = label;
  }

  move(step) {
    this.active = (this.active + step + this.card.questions.length) % this.card.questions.length;
    this.#mark();
  }

  press(key) {
    const option = this.card.questions[this.active].options.find((each) => each.key === key);
    if (option && !this.isBlurred) this.#choose(this.active, option);
    return Boolean(option);
  }

  // Hands the answers over if nothing is missing, and otherwise points at what is.
  complete() {
    for (const [index, question] of this.card.questions.entries()) {
      const option = question.options.find((each) => each.value === this.values[question.name]);
      if (!option) {
        this.active = index;
        return this.#mark(true);
      }
      if (option.needs_comment && !this.comment) {
        this.offer("Save");
        return this.askForComment(`Please ${option.needs_comment}`);
      }
      if (option.is_final) break;
    }
    this.onComplete();
  }

  showFeedback({ is_right, expected, reason }) {
    const answers = this.card.questions.flatMap(({ name, options }) => options.filter((each) => each.value === expected[name]));
    const verdict = is_right ? "That matches the team’s answer." : `The team answered: ${answers.map((each) => each.label).join(" · ")}`;
    byId("feedback").replaceChildren(element("p", {}, element("strong", {}, verdict)), ...(reason ? [element("p", {}, reason)] : []));
    byId("feedback").className = `note ${is_right ? "success" : "warning"}`;
    byId("feedback").hidden = false;
    this.offer("Next");
    byId("confirm").focus();
  }

  lock() {
    this.isLocked = true;
    for (const group of byId("questions").children) group.disabled = true;
  }

  #choose(index, option) {
    if (this.isLocked) return;
    this.values[this.card.questions[index].name] = option.value;
    const goesOn = index + 1 < this.card.questions.length && !option.is_final;
    this.active = goesOn ? index + 1 : index;
    this.#mark(true);
    // On a second visit every question has an answer, and the later ones may be about to change too.
    if (!(this.isRevisit && goesOn)) this.complete();
  }

  #question(question, index) {
    const buttons = question.options.map((option) => {
      const key = option.key ? [element("kbd", { ariaHidden: true }, option.key)] : [];
      const onclick = () => this.#choose(index, option);
      const className = Number(option.value) ? "option long" : "option"; // a sense, named by its id
      return element("button", { type: "button", className, value: option.value, onclick }, ...key, element("span", {}, option.label));
    });
    return element("fieldset", { className: "question" }, element("legend", {}, question.text), element("div", {}, ...buttons));
  }

  #mark(scrolls = false) {
    for (const [index, group] of [...byId("questions").children].entries()) {
      group.classList.toggle("active", index === this.active);
      const chosen = this.values[this.card.questions[index].name];
      for (const button of group.querySelectorAll("button")) button.ariaPressed = button.value === chosen;
      if (scrolls && index === this.active) group.scrollIntoView({ block: "nearest" });
    }
  }
}
