// Picks a day on a chart, and makes a long list of days a single tab stop.
const DAY = 86_400_000;
const clamp = (number, last) => Math.min(Math.max(number, 0), last);
const dateParts = new Intl.DateTimeFormat("en", { weekday: "short", day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });

function shortDate(date) {
  const { weekday, day, month, year } = Object.fromEntries(dateParts.formatToParts(date).map((part) => [part.type, part.value]));
  return `${weekday} ${day} ${month} ${year}`;
}

// Where a key leads from `at`, or undefined if it is not one of ours.
function movedBy(event, at, last, row) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row, PageUp: -4 * row, PageDown: 4 * row, Home: -last, End: last };
  if (!(event.key in steps)) return;
  event.preventDefault();
  return clamp(at + steps[event.key], last);
}

// By chart, the date that was picked in place of the latest, so that an update of the page does not move it.
const picked = new Map();

function setUpChart(chart) {
  const [plot, link, figure, unit] = ["svg", ".picked a", "[data-value]", ".figure small"].map((it) => chart.querySelector(it));
  const readings = chart.dataset.readings.split("|");
  const [last, latest] = [readings.length - 1, Number(plot.getAttribute("aria-valuenow"))];
  const first = Date.parse(chart.dataset.first);
  let at, pointerType;

  function pick(index) {
    at = clamp(index, last);
    const [value, y] = readings[at].split("@");
    const [date, x] = [new Date(first + at * DAY), (100 * at) / last];
    picked.set(plot.id, at === latest ? null : date);
    figure.textContent = value || "Not recorded";
    figure.classList.toggle("muted", !value);
    unit.hidden = !value;
    Object.assign(link, { href: `/day/${date.toISOString().slice(0, 10)}`, textContent: shortDate(date) });
    plot.querySelector(".cursor").setAttribute("d", `M${x} 0V100`);
    plot.querySelector(".point").setAttribute("d", value ? `M${x} ${y}h0` : "");
    plot.setAttribute("aria-valuenow", at);
    plot.setAttribute("aria-valuetext", `${link.textContent}: ${value ? `${value} ${unit.textContent}`.trim() : "not recorded"}`);
  }
  function pickUnder(event) {
    const { left, width } = plot.getBoundingClientRect();
    pointerType = event.pointerType;
    pick(Math.round((last * (event.clientX - left)) / width));
  }

  plot.onpointerdown = plot.onpointermove = pickUnder;
  chart.onpointerleave = (event) => event.pointerType === "mouse" && pick(latest);
  plot.onpointercancel = () => pick(latest); // The finger was scrolling the page.
  // A finger has no hover, so its tap reads the day, and the date below opens it.
  plot.onclick = (event) => pointerType === "mouse" && link.dispatchEvent(new MouseEvent("click", event));
  plot.onkeydown = (event) => (event.key === "Enter" ? link.click() : pick(movedBy(event, at, last, -7) ?? at));
  for (const button of chart.querySelectorAll("[data-step]")) button.onclick = () => pick(at + Number(button.dataset.step));
  pick(picked.get(plot.id) ? (picked.get(plot.id) - first) / DAY : latest);
}

// `data-roving` is the number of links in a row.
function setUpRoving(group) {
  const links = [...group.querySelectorAll("a")];
  const stopAt = (stop) => links.forEach((link) => (link.tabIndex = link === stop ? 0 : -1));
  group.addEventListener("focusin", ({ target }) => stopAt(target));
  group.onkeydown = (event) => links[movedBy(event, links.indexOf(event.target), links.length - 1, Number(group.dataset.roving))]?.focus();
  stopAt(links.includes(document.activeElement) ? document.activeElement : links[0]);
}

function setUp(within) {
  within.querySelectorAll("[data-readings]").forEach(setUpChart);
  within.querySelectorAll("[data-roving]").forEach(setUpRoving);
}
setUp(document);
addEventListener("htmx:afterSwap", ({ target }) => setUp(target));
