// Keeps what is typed, and runs the chat box.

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
// Before the focus is put back, so that the caret finds its text.
addEventListener("htmx:afterSwap", showTyped, { capture: true });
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
    showNewest();
  });

  // The conversation is laid out from its end, where scrollTop is 0. Further up, it holds still for the reader.
  const scroll = byId("scroll");
  const isAtEnd = () => scroll.scrollTop > -40;
  const showNewest = () => scroll.scrollTo(0, 0);
  const bubbles = () => all("[data-place]", scroll);
  let last;
  beforeChange(() => {
    const bubble = bubbles().at(-1);
    last = !isAtEnd() && bubble && { place: bubble.dataset.place, top: bubble.getBoundingClientRect().top };
  });
  afterChange(() => {
    const bubble = last && bubbles().find(({ dataset }) => dataset.place === last.place);
    if (!bubble) return;
    scroll.scrollBy(0, bubble.getBoundingClientRect().top - last.top);
    if (bubble.nextElementSibling) byId("newer").hidden = false;
  });
  scroll.onscroll = () => isAtEnd() && (byId("newer").hidden = true);
  byId("newer").onclick = showNewest;
}
