// The page: two panes and the trace, redrawn whenever the sandbox changes.

import { follow, h } from "./dom.js";
import { Pane } from "./pane.js";
import { watch, workspace } from "./sandbox.js";
import { syncModal } from "./surfaces.js";

const byId = (id) => document.getElementById(id);
const sides = [...byId("sides").children];
// How many messages each side had when it was last on screen.
const read = new Map();
let panes;

watch(() => {
  if (!panes) start();
  document.title = byId("title").textContent = workspace.title;
  for (const pane of panes) pane.draw();
  follow(
    byId("steps"),
    workspace.traces.map((trace) => [trace.ts, () => drawStep(trace)]),
  );
  markUnread();
  syncModal();
});

function start() {
  const { model, channels, suggestions } = workspace;
  byId("model").textContent = model;
  panes = [
    new Pane(byId("customer"), {
      roles: ["Customer", "Staff", "Admin"],
      channel: channels.help,
      suggestions,
    }),
    new Pane(byId("staff"), { roles: ["Staff", "Admin"], channel: channels.staff, startInChannel: true }),
  ];
  for (const button of sides) button.onclick = () => show(button.dataset.side);
  document.addEventListener("click", (event) => {
    const anchor = event.target.closest("a");
    if (anchor && followPermalink(anchor)) event.preventDefault();
  });
  // The browser would leave the page to show a file that is dropped on it.
  for (const type of ["dragover", "drop"])
    document.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  followPermalink(location);
}

// A narrow screen shows one side at a time.
function show(side) {
  document.body.dataset.showing = side;
  for (const button of sides) button.ariaPressed = String(button.dataset.side === side);
  for (const log of byId(side).querySelectorAll("[role=log]"))
    if (sides[0].offsetParent) log.scrollTop = log.scrollHeight;
  markUnread();
}

// Or a visitor on a phone would not know that their request waits on the other side.
function markUnread() {
  for (const pane of panes) {
    const count = pane.messages().length;
    if (pane.root.offsetParent || !read.has(pane)) read.set(pane, count);
    sides.find((button) => button.dataset.side === pane.root.id).classList.toggle("unread", count > read.get(pane));
  }
}

function followPermalink({ origin, pathname }) {
  const [, channel, seconds, micros] = pathname.match(/^\/archives\/(\w+)(?:\/p(\d+)(\d{6}))?$/) ?? [];
  const pane =
    channel &&
    origin === location.origin &&
    panes.find((pane) => pane.reveal(channel, `${seconds}.${micros}`));
  if (pane) show(pane.root.id);
  return Boolean(pane);
}

function drawStep({ kind, name, detail }) {
  const lines = describe(detail);
  const summary = h("summary", {}, h("span", { className: "kind" }, kind), h("code", {}, name));
  const short = lines.join().length < 260;
  return h(
    "details",
    { className: `step ${kind}`, open: kind !== "result" || short },
    summary,
    lines.map((line) => h("div", {}, line)),
  );
}

// One line for each top-level key reads better in a narrow column than indented JSON does.
function describe(detail) {
  try {
    const value = JSON.parse(detail);
    const spaced = (part) =>
      JSON.stringify(part, null, 1)
        .replace(/([[{])\n */g, "$1")
        .replace(/\n *([\]}])/g, "$1")
        .replace(/\n */g, " ");
    return value?.constructor === Object
      ? Object.entries(value).map(([key, part]) => `${key}: ${spaced(part)}`)
      : [spaced(value)];
  } catch {
    return [detail];
  }
}
