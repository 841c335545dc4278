// One person's window on the workspace: who they are, where they are looking, and their composer.

import { follow, h, patch } from "./dom.js";
import { act, workspace } from "./sandbox.js";
import { avatar, drawHome, drawMessage } from "./surfaces.js";

const DM = "Direct message";
const HOME = "Home";

export class Pane {
  constructor(root, { roles, channel, startInChannel = false, suggestions = [] }) {
    const channelTab = `#${workspace.names[channel]}`;
    Object.assign(this, {
      root,
      channel,
      suggestions,
      role: roles[0],
      tab: startInChannel ? channelTab : DM,
      thread: null,
    });
    this.switcher = h("select", {
      ariaLabel: "Acting as",
      onchange: () => this.go({ role: this.switcher.value }),
    });
    this.switcher.append(...roles.map((role) => h("option", {}, role)));
    this.tabs = (startInChannel ? [channelTab, DM, HOME] : [DM, channelTab, HOME]).map((tab) =>
      h("button", { onclick: () => this.go({ tab }) }, tab),
    );
    this.who = h("div", { className: "who" });
    this.log = h("div", { className: "log", role: "log", ariaLabel: "Messages", tabIndex: 0 });
    this.extras = h("div", { className: "extras" });
    this.composer = this.buildComposer();
    root.append(
      h("header", {}, this.who, this.switcher),
      h("nav", { ariaLabel: "Places" }, this.tabs),
      this.log,
      this.extras,
      this.composer,
    );
  }

  get person() {
    return workspace.people[this.role];
  }

  get place() {
    return this.tab === DM ? this.person.dm : this.channel;
  }

  go(where) {
    Object.assign(this, { thread: null }, where);
    this.draw();
    this.log.scrollTop = this.tab === HOME ? 0 : this.log.scrollHeight;
    if (this.tab === HOME) act({ do: "home", user: this.person.id });
  }

  // Show a message if this pane can, and say whether it could.
  reveal(channel, ts) {
    const role = [...this.switcher.options]
      .map((option) => option.value)
      .find((role) => workspace.people[role].dm === channel);
    if (!role && channel !== this.channel) return false;
    this.go(role ? { role, tab: DM } : { tab: `#${workspace.names[channel]}` });
    requestAnimationFrame(() => {
      const article = [...this.log.children].find((child) => child.dataset.ts === ts);
      article?.scrollIntoView({ block: "center" });
      article?.animate({ background: ["#fdf0c2", "transparent"] }, 2000);
    });
    return true;
  }

  draw() {
    const { id, home } = this.person;
    this.switcher.value = this.role;
    for (const tab of this.tabs) tab.ariaCurrent = String(tab.textContent === this.tab);
    patch(this.who, [[id, () => h("h2", {}, avatar(id), workspace.names[id])]]);
    this.composer.hidden = this.extras.hidden = this.tab === HOME;
    if (this.tab === HOME)
      return patch(this.log, [
        home ? [[home.id, home.blocks], () => drawHome(this.person)] : note("Nothing here yet."),
      ]);

    const messages = this.messages();
    const bot = workspace.names[workspace.bot];
    const empty =
      this.tab === DM ? `Ask ${bot} anything, or pick a first message below.` : `Nothing in ${this.tab} yet.`;
    this.input.placeholder = this.thread ? "Reply…" : `Message ${this.tab === DM ? bot : this.tab}`;
    patch(this.extras, this.extraItems(messages));
    const items = messages.map((message) => [
      [id, message],
      () => drawMessage(message, id, () => this.replyTo(message.thread_ts ?? message.ts)),
    ]);
    follow(this.log, items.length ? items : [note(empty)]);
  }

  // Oldest first, with each thread's replies under their root.
  messages() {
    const order = (message) => `${message.thread_ts ?? message.ts} ${message.ts}`;
    return workspace.messages
      .filter(
        (message) => message.channel === this.place && [null, this.person.id].includes(message.only_for),
      )
      .sort((a, b) => (order(a) < order(b) ? -1 : 1));
  }

  extraItems(messages) {
    const chip = (label, onclick) => [label, () => h("button", { className: "chip", onclick }, label)];
    const said = new Set(messages.map((message) => message.text));
    const unsaid = this.tab === DM && !this.thread ? this.suggestions.filter((text) => !said.has(text)) : [];
    return [
      this.thread && chip("Replying in thread ✕", () => this.replyTo(null)),
      ...[...this.picker.files].map((file) => chip(`📎 ${file.name} ✕`, () => this.detach())),
      ...unsaid.slice(0, messages.length ? 2 : undefined).map((text) => chip(text, () => this.send(text))),
    ].filter(Boolean);
  }

  replyTo(thread) {
    this.thread = thread;
    this.draw();
    this.input.focus();
  }

  detach() {
    this.picker.value = "";
    this.draw();
  }

  buildComposer() {
    const onkeydown = (event) => {
      if (event.key === "Escape") this.replyTo(null);
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.composer.requestSubmit();
    };
    const onsubmit = async (event) => {
      event.preventDefault();
      const text = this.input.value.trim();
      if (!text && !this.picker.files.length) return;
      this.input.value = "";
      const { problem } = await this.send(text);
      if (problem) this.input.value ||= text;
    };
    this.input = h("textarea", { ariaLabel: "Message", rows: 1, onkeydown });
    this.picker = h("input", { type: "file", hidden: true, onchange: () => this.draw() });
    const attach = h(
      "button",
      { type: "button", className: "attach", ariaLabel: "Attach a file", onclick: () => this.picker.click() },
      "+",
    );
    return h(
      "form",
      { className: "composer", onsubmit },
      attach,
      this.picker,
      this.input,
      h("button", { className: "button primary" }, "Send"),
    );
  }

  async send(typed) {
    const files = await Promise.all([...this.picker.files].map(encodeFile));
    const mention = (text, [id, name]) =>
      text.replaceAll(`${id[0] === "U" ? "@" : "#"}${name}`, `<${id[0] === "U" ? "@" : "#"}${id}>`);
    const text = Object.entries(workspace.names).reduce(mention, typed);
    this.detach();
    if (!this.thread) this.log.scrollTop = this.log.scrollHeight;
    return act({ do: "say", user: this.person.id, channel: this.place, thread: this.thread, text, files });
  }
}

const note = (text) => [text, () => h("p", { className: "empty" }, text)];

function encodeFile(file) {
  return new Promise((resolve, onerror) => {
    const onload = () =>
      resolve({
        name: file.name,
        type: file.type || "application/octet-stream",
        data: reader.result.split(",")[1] ?? "",
      });
    const reader = Object.assign(new FileReader(), { onload, onerror });
    reader.readAsDataURL(file);
  });
}
