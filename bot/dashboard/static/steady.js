// Keeps the page steady under the owner's hands while its parts are replaced.
const beforeChange = (run) => addEventListener("htmx:beforeSwap", (event) => event.detail.shouldSwap && run(event));
const afterChange = (run) => addEventListener("htmx:afterSwap", run);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A part that has not changed is left alone, with whatever is selected in it.
const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
const tags = new Map();
addEventListener("htmx:configRequest", ({ detail: { elt, headers } }) => tags.has(elt) && (headers["If-None-Match"] = tags.get(elt)));
addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { id, dataset } = detail.target;
  if (!detail.shouldSwap || !("live" in dataset)) return;
  const html = parse(detail.serverResponse).getElementById(id)?.innerHTML;
  detail.shouldSwap = html !== drawn.get(id);
  drawn.set(id, html);
  tags.set(detail.target, detail.xhr.getResponseHeader("ETag"));
});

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
  const reach = event.pointerType === "touch" ? 24 : 8;
  const isNear = aimed && performance.now() - aimed.at < 1000 && Math.hypot(event.x - aimed.x, event.y - aimed.y) < reach;
  const triesAgain = aimed?.target === target && byId("notice").querySelector(".failed");
  if ((event.detail > 1 && !triesAgain) || (isNear && aimed.target !== target)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    pointer = event;
    aim(event.target);
  }
}
addEventListener("pointermove", (event) => (pointer = event));
beforeChange(() => pointer && aim(document.elementFromPoint(pointer.x, pointer.y)));
addEventListener("click", dropStrayClick, { capture: true });

// An answered card never shrinks, so those below it stay where they are. What was unfolded or scrolled stays so.
let heights = new Map(), unfolded = [], scrolled = [];
const cards = () => all(".ask, .bubble[data-place]");
beforeChange(() => {
  heights = new Map(cards().map((card) => [card.dataset.place, card.getBoundingClientRect().height]));
  unfolded = all("details[id][open]").map(({ id }) => id);
  scrolled = all("[data-live] [id]").filter((it) => it.scrollTop).map(({ id, scrollTop }) => [id, scrollTop]);
});
afterChange(() => {
  for (const card of cards()) card.style.minHeight = `${heights.get(card.dataset.place) ?? 0}px`;
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  for (const [id, top] of scrolled) byId(id)?.scrollTo(0, top);
});

// The focus passes to the same control, or else to its card: never to a button that does something else.
let focused, focusedIn;
addEventListener("pointerdown", () => (focused = null));
addEventListener("focusin", ({ target }) => ([focused, focusedIn] = [target, target.closest("[data-live]")]));
afterChange(() => {
  if (!focused || focused.isConnected || !focusedIn || document.activeElement !== document.body) return;
  const was = focused;
  const like = (old, name) =>
    old?.hasAttribute(name) && all(`[${name}]:not(:disabled)`, focusedIn).find((it) => it.getAttribute(name) === old.getAttribute(name));
  const same = like(was, "id") || like(was, "hx-post") || like(was, "href");
  const next = same || like(was.closest("[data-place]"), "data-place") || focusedIn;
  if (next.tabIndex < 0) next.tabIndex = -1;
  next.focus({ preventScroll: true });
  next.setSelectionRange?.(was.selectionStart, was.selectionEnd);
});
