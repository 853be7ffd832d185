// Turns the server's events into htmx triggers, keeps typed text and cards in place, and runs the chat box.
const byId = (id) => document.getElementById(id);
let stream;

function listen() {
  stream?.close();
  // A browser allows six connections to a host, so a hidden tab gives its own up.
  if (document.hidden) return;
  stream = new EventSource("/live");
  stream.onopen = () => (byId("link-state").className = "on");
  stream.onerror = () => {
    byId("link-state").className = "off";
    if (stream.readyState === EventSource.CLOSED) fetch("/usage").then((page) => page.status === 401 && location.reload());
  };
  for (const name of ["events", "waiting", "chat"]) {
    stream.addEventListener(name, () => htmx.trigger(document.body, name));
  }
  stream.addEventListener("waiting", ({ data }) => (byId("count").textContent = JSON.parse(data).length || ""));
  stream.addEventListener("reply", ({ data }) => {
    const text = JSON.parse(data);
    if (byId("reply")) Object.assign(byId("reply"), { hidden: text === null, textContent: text });
  });
}
addEventListener("DOMContentLoaded", listen);
addEventListener("visibilitychange", listen);

// On the request itself: a card may leave the page before its answer comes, and its events with it.
addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  xhr.addEventListener("load", () => {
    if (xhr.getResponseHeader("Dayward-Notice")) byId("notice").innerHTML = xhr.responseText;
  });
  xhr.addEventListener("error", () => {
    const line = { className: "failed", textContent: "Dayward does not answer. Try again in a moment." };
    byId("notice").replaceChildren(Object.assign(document.createElement("p"), line));
  });
});
byId("notice").onclick = () => byId("notice").replaceChildren();
byId("test-all")?.addEventListener("click", () => htmx.trigger(document.body, "test-all"));

// No button takes the second click of a double click, or a click aimed at the one whose place it just took.
const targetOf = (element) => element?.closest("button")?.closest("[hx-post]")?.getAttribute("hx-post");
let pointer, aimed;
function aim(element) {
  const target = targetOf(element);
  if (target) aimed = { target, x: pointer.x, y: pointer.y, at: performance.now() };
}
function dropStrayClick(event) {
  const target = targetOf(event.target);
  if (!target || !event.detail) return; // A click from the keyboard has no count.
  const isNear = aimed && performance.now() - aimed.at < 1000 && Math.hypot(event.x - aimed.x, event.y - aimed.y) < 8;
  if (event.detail > 1 || (isNear && aimed.target !== target)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    pointer = event;
    aim(event.target);
  }
}
addEventListener("pointermove", (event) => (pointer = event));
addEventListener("htmx:beforeSwap", () => pointer && aim(document.elementFromPoint(pointer.x, pointer.y)));
addEventListener("click", dropStrayClick, { capture: true });

// An answered card never shrinks, so those below it stay where they are.
let heights = new Map();
const placed = () => [...document.querySelectorAll("[data-place]")];
addEventListener("htmx:beforeSwap", () => {
  heights = new Map(placed().map((card) => [card.dataset.place, card.getBoundingClientRect().height]));
});
addEventListener("htmx:afterSwap", () => {
  for (const card of placed()) card.style.minHeight = `${heights.get(card.dataset.place) ?? 0}px`;
});

// What is typed stays with the tab, under the box's `data-keep`, until it is saved or discarded.
function showTyped() {
  for (const box of document.querySelectorAll("[data-keep]")) {
    const text = sessionStorage.getItem(box.dataset.keep) ?? box.defaultValue;
    if (box.value !== text) box.value = text;
    const wasTyped = box.hasAttribute("data-typed");
    if (!box.toggleAttribute("data-typed", text.trim() !== box.defaultValue.trim()) || wasTyped) continue;
    box.closest("details")?.setAttribute("open", "");
    box.closest("[data-if-typed]")?.removeAttribute("hidden");
  }
}
function keep(box, text) {
  if (text === null) sessionStorage.removeItem(box.dataset.keep);
  else sessionStorage.setItem(box.dataset.keep, text);
  showTyped();
}
addEventListener("input", ({ target }) => target.dataset.keep && keep(target, target.value));
addEventListener("reset", ({ target }) => keep(target.elements.text, null));
let typing;
addEventListener("htmx:beforeSwap", () => (typing = document.activeElement));
addEventListener("htmx:afterSwap", () => {
  showTyped();
  const box = typing.dataset.keep && !typing.isConnected && byId(typing.id);
  if (!box) return;
  box.focus({ preventScroll: true });
  box.setSelectionRange(typing.selectionStart, typing.selectionEnd);
});
addEventListener("pageshow", showTyped);
showTyped();
byId("facts")?.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  const box = target.elements?.text;
  if (box && detail.xhr.status === 200 && box.value === detail.requestConfig.parameters.text) {
    sessionStorage.removeItem(box.dataset.keep);
  }
});
document.querySelector("[action='/logout']").onsubmit = () => sessionStorage.clear();

const form = byId("say");
if (form) {
  const box = form.elements.text;
  // The text stays in the box, under one key, until the server has stored it.
  const newKey = () => sessionStorage.setItem("chat-key", crypto.randomUUID());
  box.oninput = newKey;
  if (!sessionStorage.getItem("chat-key")) newKey();
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.key = sessionStorage.getItem("chat-key")));
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    const sent = detail.requestConfig.parameters.text;
    if (detail.xhr.status !== 204) return;
    if (box.value.startsWith(sent)) keep(box, box.value.slice(sent.length));
    newKey();
    byId("notice").replaceChildren();
  });
}
