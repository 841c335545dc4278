// Where a person types: text, attached files, and names that complete after @ or #.

import { h } from "./dom.js";
import { workspace } from "./sandbox.js";

export class Composer {
  files = [];
  matches = [];

  // `onSend(text)` resolves to { problem } if the text was not sent.
  constructor({ onSend, onAttach }) {
    Object.assign(this, { onSend, onAttach });
    this.list = h("ul", { id: crypto.randomUUID(), role: "listbox", ariaLabel: "Names", hidden: true });
    this.input = h("textarea", {
      ariaLabel: "Message",
      ariaAutoComplete: "list",
      rows: 1,
      onkeydown: (event) => this.keyPressed(event),
      oninput: () => this.offer(this.namesAtCaret()),
      onblur: () => this.offer([]),
      onpaste: (event) => this.attach(event.clipboardData.files),
    });
    this.input.setAttribute("aria-controls", this.list.id);
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    picker.onchange = () => {
      this.attach(picker.files);
      picker.value = "";
    };
    const attach = { type: "button", className: "attach", ariaLabel: "Attach a file", onclick: () => picker.click() };
    this.form = h(
      "form",
      { className: "composer", onsubmit: (event) => this.submit(event) },
      this.list,
      h("button", attach, "+"),
      picker,
      this.input,
      h("button", { className: "button primary" }, "Send"),
    );
  }

  attach(files) {
    this.files = [...this.files, ...files];
    this.onAttach();
  }

  detach(file) {
    this.files = this.files.filter((other) => other !== file);
    this.onAttach();
  }

  async submit(event) {
    event.preventDefault();
    const text = this.input.value.trim();
    if (!text && !this.files.length) return;
    this.input.value = "";
    this.offer([]);
    const { problem } = await this.onSend(text);
    if (problem) this.input.value ||= text;
  }

  keyPressed(event) {
    if (event.isComposing || event.shiftKey) return;
    const keys = this.matches.length
      ? {
          ArrowDown: () => this.offer(this.matches, this.chosen + 1),
          ArrowUp: () => this.offer(this.matches, this.chosen - 1),
          Enter: () => this.complete(this.matches[this.chosen]),
          Tab: () => this.complete(this.matches[this.chosen]),
          Escape: () => this.offer([]),
        }
      : { Enter: () => this.form.requestSubmit() };
    if (!keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  }

  // What has been typed of a name, from its @ or # up to the caret.
  get begun() {
    return this.input.value.slice(0, this.input.selectionStart).match(/(?<!\S)[@#][^@#\n]*$/)?.[0] ?? "";
  }

  namesAtCaret() {
    const [sigil, letters] = [this.begun[0], this.begun.slice(1).toLowerCase()];
    const fits = (name) => ` ${name.slice(1).toLowerCase()}`.includes(` ${letters}`);
    // A name that is typed in full needs no completing, so Enter sends it.
    return mentions()
      .map(({ typed }) => typed)
      .filter((name) => name[0] === sigil && name !== this.begun && fits(name));
  }

  offer(matches, chosen = 0) {
    Object.assign(this, { matches, chosen: (chosen + matches.length) % matches.length });
    const option = (name, index) =>
      h(
        "li",
        {
          role: "option",
          ariaSelected: String(index === this.chosen),
          // A click would come only after the input's blur had closed the list.
          onmousedown: (event) => {
            event.preventDefault();
            this.complete(name);
          },
        },
        name,
      );
    this.list.replaceChildren(...matches.map(option));
    this.list.hidden = !matches.length;
    this.input.ariaActiveDescendantElement = this.list.children[this.chosen] ?? null;
  }

  complete(name) {
    const caret = this.input.selectionStart;
    this.input.setRangeText(`${name} `, caret - this.begun.length, caret, "end");
    this.offer([]);
  }
}

// Slack sends a name as its id.
export const withIds = (text) => mentions().reduce((text, { typed, sent }) => text.replaceAll(typed, sent), text);

function mentions() {
  return Object.entries(workspace.names).map(([id, name]) => {
    const sigil = id[0] === "U" ? "@" : "#";
    return { typed: sigil + name, sent: `<${sigil}${id}>` };
  });
}

export function encodeFile(file) {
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
