// A document's text reaches the page only as `textContent`. The next word is shown only once the
// server has said that the last rating is on disk.

const $ = (selector) => document.querySelector(selector);
const scale = [...$("#scale").children];
let says, reader, words = [], at = 0, busy = false;

// The page speaks the reader's own language, which for a learner is not the text's.
async function translate() {
  const wording = await (await fetch("wording.json")).json();
  const wanted = navigator.languages.map((tag) => tag.split("-")[0].replace(/^tl$/, "fil"));
  document.documentElement.lang = wanted.find((code) => code in wording) ?? "en";
  says = wording[document.documentElement.lang];
  document.title = says.question;
  for (const each of document.querySelectorAll("[data-says]")) {
    each.textContent = says[each.dataset.says];
  }
}

function readerId(fresh) {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  const id = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    if (fresh || !localStorage.reader) localStorage.reader = id;
    return localStorage.reader;
  } catch {
    return id; // With storage off, a reader can still rate, but not come back.
  }
}

// Gives the reply, or nothing once it has told the reader that this failed.
async function ask(who, options) {
  busy = true;
  $("#trouble").textContent = "";
  try {
    const reply = await fetch(`readers/${who}`, { ...options, signal: AbortSignal.timeout?.(60000) });
    if (reply.status === 410) return { gone: true };
    if (!reply.ok) throw new Error(reply.statusText);
    return { text: await reply.text() };
  } catch {
    $("#trouble").textContent = says.trouble;
  } finally {
    busy = false;
  }
}

async function load(who) {
  const reply = await ask(who);
  if (!reply) return;
  [reader, words] = [who, JSON.parse(reply.text)];
  show(words.map((word) => Boolean(word.score)).lastIndexOf(true) + 1);
}

async function rate(score) {
  const word = words[at];
  if (busy || !word) return;
  mark(score);
  const reply = await ask(reader, { method: "PUT", body: JSON.stringify({ key: word.key, score }) });
  if (!reply) return mark(word.score);
  if (reply.gone) return load(reader); // The document has changed since this page was opened.
  word.score = score;
  show(at + 1);
}

function mark(score) {
  for (const button of scale) button.setAttribute("aria-pressed", button.value === `${score}`);
}

function show(index) {
  if (busy || index < 0 || index > words.length) return;
  const word = words[(at = index)];
  $("#asking").hidden = $("#scale").hidden = $("#skip").hidden = !word;
  $("#done").hidden = $("#another").hidden = Boolean(word);
  $("nav").hidden = false;
  $("#back").setAttribute("aria-disabled", at === 0);
  if (!word) return $("#done h1").focus();
  $("#place").textContent = `${at + 1} / ${words.length}`;
  Object.assign($("progress"), { max: words.length, value: at });
  $("#text").lang = word.language;
  $("#word").textContent = word.parts[1];
  word.parts.forEach((text, part) => ($("#sentence").children[part].textContent = text));
  mark(word.score);
  $("mark").scrollIntoView({ block: "nearest" });
}

for (const button of scale) {
  // The second click of a double one would rate a word that the reader has not seen.
  button.onclick = (event) => event.detail > 1 || rate(Number(button.value));
}
$("#back").onclick = () => show(at - 1);
$("#skip").onclick = () => show(at + 1);
$("#another").onclick = () => load(readerId(true));
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  // By the key's place too, as a French keyboard has its digits only with Shift.
  const digit = /^[1-5]$/.exec(event.key) ?? /^[1-5]$/.exec(event.code.replace("Digit", ""));
  if (event.repeat) return event.key === "Enter" && event.preventDefault();
  if (digit) rate(Number(digit[0]));
  else if (event.key === "ArrowLeft") show(at - 1);
  else if (event.key === "ArrowRight") show(at + 1);
});

translate().then(() => load(readerId(false)));
