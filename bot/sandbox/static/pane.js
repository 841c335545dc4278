// One person's window on the workspace: who they are, where they are looking, and their composer.

import { Composer, encodeFile, withIds } from "./composer.js";
import { follow, h, NEAR_END, patch } from "./dom.js";
import { act, workspace } from "./sandbox.js";
import { avatar, drawHome, drawMessage } from "./surfaces.js";

const DM = "Direct message";
const HOME = "Home";
const ANSWER_MILLISECONDS = 10_000;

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
    this.composer = new Composer({ onSend: (text) => this.send(text), onAttach: () => this.draw() });
    root.append(
      h("header", {}, this.who, this.switcher),
      h("nav", { ariaLabel: "Places" }, this.tabs),
      this.log,
      this.extras,
      this.composer.form,
    );
    this.takeKeys();
    this.takeDrops();
    this.notePresses();
    this.followPictures();
  }

  // Tab steps over the messages to the composer, and Shift+Tab from there reaches the newest buttons first.
  takeKeys() {
    this.root.onkeydown = (event) => {
      if (this.tab === HOME) return;
      if (event.key === "Escape") this.replyTo(null);
      if (event.key !== "Tab" || event.shiftKey || event.target !== this.log) return;
      event.preventDefault();
      this.composer.input.focus();
    };
  }

  takeDrops() {
    const takes = (event) => this.tab !== HOME && event.dataTransfer.types.includes("Files");
    this.root.ondragover = (event) => this.root.classList.toggle("dropping", takes(event));
    this.root.ondragleave = () => this.root.classList.remove("dropping");
    this.root.ondrop = (event) => {
      this.root.classList.remove("dropping");
      if (!takes(event)) return;
      this.composer.attach(event.dataTransfer.files);
      this.composer.input.focus();
    };
  }

  notePresses() {
    const note = (event) => event.target.closest(".blocks :is(button, select, input)") && this.expectAnswer();
    this.log.addEventListener("click", note);
    this.log.addEventListener("change", note);
    // Whoever scrolls is reading something else.
    for (const type of ["wheel", "touchmove"])
      this.log.addEventListener(type, () => (this.expected = null), { passive: true });
  }

  // A picture has no height until it has loaded, which is after the scroll to it.
  followPictures() {
    const onload = ({ target }) => {
      const below = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight;
      if (target.matches(".file img") && below < target.height + NEAR_END) this.log.scrollTop = this.log.scrollHeight;
    };
    this.log.addEventListener("load", onload, { capture: true });
  }

  expectAnswer() {
    const seen = new Set(this.messages().map((message) => message.ts));
    this.expected = { seen, until: Date.now() + ANSWER_MILLISECONDS };
  }

  // A press is answered at the end of its conversation, which may be far from the button.
  // A tall answer is read from its top.
  showAnswer() {
    if (!this.expected || Date.now() > this.expected.until) return;
    const answer = [...this.log.children].findLast((child) => !this.expected.seen.has(child.dataset.ts));
    answer?.scrollIntoView({ block: answer.offsetHeight > this.log.clientHeight ? "start" : "nearest" });
  }

  get person() {
    return workspace.people[this.role];
  }

  get place() {
    return this.tab === DM ? this.person.dm : this.channel;
  }

  go(where) {
    Object.assign(this, { thread: null, expected: null }, where);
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
    this.composer.form.hidden = this.extras.hidden = this.tab === HOME;
    if (this.tab === HOME) return this.drawHome(home);

    const messages = this.messages();
    const bot = workspace.names[workspace.bot];
    const empty =
      this.tab === DM ? `Ask ${bot} anything, or pick a first message below.` : `Nothing in ${this.tab} yet.`;
    this.composer.input.placeholder = this.thread ? "Reply…" : `Message ${this.tab === DM ? bot : this.tab}`;
    patch(this.extras, this.extraItems(messages));
    const items = messages.map((message) => [
      [id, message],
      () => drawMessage(message, id, () => this.replyTo(message.thread_ts ?? message.ts)),
    ]);
    follow(this.log, items.length ? items : [note(empty)]);
    this.showAnswer();
  }

  // On Home, an answer is a banner at the top, or another screen.
  drawHome(home) {
    const opening = () => this.log.querySelector(".blocks > *")?.textContent;
    const before = opening();
    patch(this.log, [home ? [[home.id, home.blocks], () => drawHome(this.person)] : note("Nothing here yet.")]);
    if (this.expected && opening() !== before) this.log.scrollTop = 0;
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
    const chip = (label, onclick, key = label) => [key, () => h("button", { className: "chip", onclick }, label)];
    const said = new Set(messages.map((message) => message.text));
    const unsaid = this.tab === DM && !this.thread ? this.suggestions.filter((text) => !said.has(text)) : [];
    return [
      this.thread && chip("Replying in thread ✕", () => this.replyTo(null)),
      ...this.composer.files.map((file, index) =>
        chip(`📎 ${file.name} ✕`, () => this.composer.detach(this.composer.files[index]), [index, file.name]),
      ),
      ...unsaid.slice(0, messages.length ? 2 : undefined).map((text) => chip(text, () => this.send(text))),
    ].filter(Boolean);
  }

  replyTo(thread) {
    this.thread = thread;
    this.draw();
    this.composer.input.focus();
  }

  async send(typed) {
    const attached = this.composer.files;
    const files = await Promise.all(attached.map(encodeFile));
    const message = { channel: this.place, thread: this.thread, text: withIds(typed), files };
    this.expectAnswer();
    if (!this.thread) this.log.scrollTop = this.log.scrollHeight;
    for (const file of attached) this.composer.detach(file);
    const answer = await act({ do: "say", user: this.person.id, ...message });
    if (answer.problem) this.composer.attach(attached);
    return answer;
  }
}

const note = (text) => [text, () => h("p", { className: "empty" }, text)];
