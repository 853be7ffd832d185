// Turns the server's events into htmx triggers, and runs the chat box.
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

const form = byId("say");
if (form) {
  const box = form.elements.text;
  // The text stays in the box, under one key, until the server has stored it.
  let key = crypto.randomUUID();
  box.oninput = () => (key = crypto.randomUUID());
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.key = key));
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    const sent = detail.requestConfig.parameters.text;
    if (detail.xhr.status !== 204) return;
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
    key = crypto.randomUUID();
    byId("notice").replaceChildren();
  });
}
