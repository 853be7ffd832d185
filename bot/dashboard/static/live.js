// Turns the server's events into htmx triggers, shows the state of the link, and tells how each request ended.
const byId = (id) => document.getElementById(id);
const SILENCE_MS = 12_000; // The server beats every five seconds.
const RETRY_MS = 2_000;
const requests = new Set();
let stream, timer, heardAt = new Date();

function showLink(isUp) {
  const state = byId("link-state"), word = document.querySelector("[data-live]") ? "Live" : "Connected";
  Object.assign(state, { className: isUp ? "on" : "off", textContent: isUp ? word : "Offline" });
  if (byId("offline").hidden === isUp) return;
  const at = heardAt.toLocaleTimeString("en-GB", { timeStyle: "short" });
  const textContent = isUp ? "" : `Dayward cannot be reached, so this page is as it was at ${at}. Trying again…`;
  Object.assign(byId("offline"), { hidden: isUp, textContent });
}

function closeStream(next, delay) {
  stream?.close();
  after(next, delay);
}
function after(next, delay) {
  clearTimeout(timer);
  if (next) timer = setTimeout(next, delay);
}
function onLinkLost() {
  showLink(false);
  closeStream(listen, RETRY_MS);
  // A stream does not tell why it failed, and the reason may be that this browser was signed out.
  fetch("/static/live.js", { method: "HEAD" }).then(({ status }) => status === 401 && location.reload(), () => {});
}
// A link can also die with no error, as a tunnel does when the laptop sleeps.
function onSilence() {
  for (const request of [...requests]) request.abort();
  onLinkLost();
}

function listen() {
  // A browser allows six connections to a host, so a hidden tab gives its own up.
  if (document.hidden) return closeStream();
  closeStream(onSilence, SILENCE_MS);
  stream = new EventSource("/live");
  stream.onerror = onLinkLost;
  // A new stream begins with every event, and its beat alone brings the whole page up to date.
  let hasBeaten = false;
  stream.addEventListener("beat", () => {
    hasBeaten = true;
    heardAt = new Date();
    showLink(true);
    after(onSilence, SILENCE_MS);
  });
  for (const name of ["events", "waiting", "chat", "status", "checks", "beat"]) {
    stream.addEventListener(name, () => hasBeaten && htmx.trigger(document.body, name));
  }
  stream.addEventListener("waiting", ({ data }) => (byId("count").textContent = JSON.parse(data).length || ""));
  stream.addEventListener("reply", ({ data }) => {
    const text = JSON.parse(data);
    if (byId("reply")) Object.assign(byId("reply"), { hidden: text === null, textContent: text });
  });
}
// Without a network the bot may still be in reach, on this machine, so "offline" is only a reason to look.
for (const name of ["DOMContentLoaded", "visibilitychange", "online", "offline"]) addEventListener(name, listen);
addEventListener("pageshow", ({ persisted }) => persisted && listen());

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const clearNotice = () => byId("notice").replaceChildren();
function showNotice(line) {
  line.append(element("button", { className: "plain", textContent: "×", ariaLabel: "Dismiss" }));
  byId("notice").replaceChildren(line);
}
const showFailure = (textContent) => showNotice(element("p", { className: "failed", textContent }));
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// On the request itself: a card may leave the page before its answer comes, and its events with it.
addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  const acts = requestConfig.verb !== "get", wasDown = !byId("offline").hidden;
  requests.add(xhr);
  if (acts && byId("notice").querySelector(".failed")) clearNotice();
  xhr.addEventListener("loadend", () => {
    requests.delete(xhr);
    if (!xhr.status) {
      const what = wasDown ? "That failed, as Dayward cannot be reached." : "No answer came, so that may have failed.";
      if (acts) showFailure(`${what} ${requestConfig.parameters.text ? "What you typed is kept. " : ""}Try again in a moment.`);
      onLinkLost();
    } else if (xhr.getResponseHeader("Dayward-Notice")) {
      showNotice(parse(xhr.responseText).body.firstElementChild);
    } else if (xhr.status > 401) {
      showFailure(xhr.responseText);
    }
  });
});
byId("notice").onclick = clearNotice;
addEventListener("keydown", ({ key }) => key === "Escape" && clearNotice());
