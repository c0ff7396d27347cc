// The text is already in the page; this adds the card and the ways to move about. Everything from
// a document is added as a text node, and the page's policy refuses HTML made from strings.

const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const data = JSON.parse(one("#data").textContent);
// In the order of the fields of `Card` in heat.py.
const cards = data.cards.map(
  ([word, complexity, band, _hard, _flagged, definition, leftAlone, simpler]) =>
    ({ word, complexity, band, definition, leftAlone, simpler }),
);
const main = one("main");
const card = one("#card");
const marks = all("mark");
const findings = all("mark.finding");
const cardOf = (mark) => cards[mark.dataset.card];

// The card

let shown = null;
let leaving;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function contents(mark) {
  const { complexity, band, definition, leftAlone, simpler } = cardOf(mark);
  const readers = new Intl.ListFormat("en-GB").format(data.readers.slice(0, band));
  const substitutes = simpler.map(([text, score, confidence, reasons]) =>
    element("li", "",
      element("b", "", text),
      ` (${score.toFixed(2)}), ${Math.round(100 * confidence)}% likely to fit`,
      element("small", "", reasons.join(", ")),
    ),
  );
  return [
    element("p", "",
      element("strong", "", mark.textContent),
      element("small", "place", `line ${mark.dataset.at}`),
    ),
    element("p", "", `Complexity ${complexity.toFixed(2)}: hard for ${readers}.`),
    definition && element("p", "quiet", definition[0].toUpperCase() + definition.slice(1)),
    leftAlone && element("p", "", `Not flagged: ${leftAlone}.`),
    substitutes.length && element("ol", "", ...substitutes),
  ].filter(Boolean);
}

function hide() {
  clearTimeout(leaving);
  shown?.removeAttribute("aria-describedby");
  shown = null;
  card.hidden = true;
}

function show(mark) {
  hide();
  shown = mark;
  card.replaceChildren(...contents(mark));
  card.hidden = false;
  mark.setAttribute("aria-describedby", "card");
  place();
}

function place() {
  if (!shown) return;
  const gap = 8;
  const word = shown.getBoundingClientRect();
  const frame = main.getBoundingClientRect();
  const height = card.offsetHeight + gap;
  const above = word.bottom + height > innerHeight && word.top > height;
  const left = Math.min(word.left - frame.left, frame.width - card.offsetWidth - gap);
  card.style.top = `${(above ? word.top - height : word.bottom + gap) - frame.top}px`;
  card.style.left = `${Math.max(left, gap)}px`;
}

// Not `pointerover`: that also fires when a key scrolls the text under a pointer at rest.
let pointedAt = null;
document.addEventListener("pointermove", ({ target }) => {
  if (target === pointedAt) return;
  pointedAt = target;
  clearTimeout(leaving);
  if (target.matches("mark")) {
    show(target);
  } else if (!card.contains(target) && shown !== document.activeElement) {
    leaving = setTimeout(hide, 250); // Time enough to move onto the card.
  }
});
document.addEventListener("scroll", place);
addEventListener("resize", place);

// Moving about

let current = null; // The last place in the text that had the focus.

function visit(mark, block = "center") {
  if (!mark) return;
  if (!mark.hasAttribute("tabindex")) mark.tabIndex = -1;
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block });
  show(mark);
}

function after(among) {
  const follows = (mark) => current.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING;
  return (current && among.find(follows)) ?? among[0];
}

function before(among) {
  const precedes = (mark) => current.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_PRECEDING;
  return (current && among.findLast(precedes)) ?? among.at(-1);
}

// A list is one stop for Tab, however long it is, and arrow keys move within it.
function setStop(items, stop) {
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
}

const visible = (items) => items.filter((item) => item.checkVisibility());

for (const list of all("tbody, .profile")) {
  const keys = list.matches("tbody") ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"];
  list.addEventListener("keydown", (event) => {
    if (!keys.includes(event.key) || event.altKey) return;
    event.preventDefault();
    const items = visible(all("a, button", list));
    items[items.indexOf(event.target) + (event.key === keys[0] ? -1 : 1)]?.focus();
  });
  list.addEventListener("focusin", ({ target }) => setStop(all("a, button", list), target));
}

document.addEventListener("focusin", ({ target }) => {
  if (target.matches("mark, article, .part")) current = target;
  if (target.matches("mark")) show(target);
  else if (!card.matches(":hover")) hide();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") hide();
  const step = { ArrowLeft: before, ArrowRight: after }[event.key];
  const plain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (step && plain && event.target.matches("body, main, article, .part, mark")) {
    event.preventDefault();
    visit(step(marks), "nearest");
  }
});

main.addEventListener("click", ({ target }) => {
  if (target.matches("mark")) visit(target, "nearest");
});

for (const [id, step] of [["#previous", before], ["#next", after]]) {
  one(id).disabled = !findings.length;
  one(id).addEventListener("click", () => visit(step(findings)));
}

one("#words tbody")?.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  visit(after(marks.filter((mark) => cardOf(mark).word === target.textContent)));
});

// Sorting and filtering

function restart(table) {
  const items = all("tbody a, tbody button", table);
  setStop(items, visible(items)[0]);
}

for (const button of all("thead button")) {
  const heading = button.parentElement;
  const table = heading.closest("table");
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const compare = heading.cellIndex
    ? (a, b) => number(a) - number(b)
    : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
  button.addEventListener("click", () => {
    const reversed = { ascending: "descending", descending: "ascending" };
    const order = reversed[heading.getAttribute("aria-sort")] ?? button.dataset.order;
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    table.tBodies[0].append(...all("tbody tr", table).sort((a, b) => sign * compare(a, b)));
    restart(table);
  });
}

one("#files input")?.addEventListener("input", ({ target }) => {
  for (const row of all("#files tbody tr")) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(target.value.toLowerCase());
  }
  restart(one("#files table"));
});
one("#words input")?.addEventListener("input", () => restart(one("#words table")));

// The policy allows no style attribute, so each part's likely height is passed on from here.
for (const part of all(".part")) part.style.setProperty("--words", part.dataset.words);
