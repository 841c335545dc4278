// Block Kit, as elements. `use(block, element, value)` is called when a control outside an input is used.

import { confirmed } from "./dialog.js";
import { h } from "./dom.js";
import { link, plain, text } from "./mrkdwn.js";
import { workspace } from "./sandbox.js";

const INPUT_TYPES = {
  datepicker: "date",
  timepicker: "time",
  number_input: "number",
  email_text_input: "email",
};

export function drawBlocks(blocks, use) {
  return h(
    "div",
    { className: "blocks" },
    blocks.map((block) => drawBlock(block, use)),
  );
}

function drawBlock(block, use) {
  const box = (...children) => h("div", { className: block.type }, children);
  const prose = (object) => h("div", { className: "prose" }, text(object));
  const draw = (element) =>
    element.type === "image" ? image(element) : control(element, (value) => use(block, element, value));
  switch (block.type) {
    case "header":
      return h("h3", {}, plain(block.text));
    case "divider":
      return h("hr");
    case "image":
      return box(block.title && prose(block.title), image(block));
    case "context":
      return box(
        block.elements.map((element) => (element.type === "image" ? image(element) : prose(element))),
      );
    case "actions":
      return box(block.elements.map(draw));
    case "input":
      return input(block);
    default: {
      const fields = block.fields && h("div", { className: "fields" }, block.fields.map(prose));
      return box(
        h("div", {}, block.text && prose(block.text), fields),
        block.accessory && draw(block.accessory),
      );
    }
  }
}

// The page loads nothing from the network, so a remote picture shows as its description.
function image({ slack_file, alt_text }) {
  if (!slack_file?.id) return h("span", { className: "muted" }, `🖼 ${alt_text}`);
  return h("img", { src: `/page/files/${encodeURIComponent(slack_file.id)}`, alt: alt_text });
}

function control(element, use) {
  const fire = async (value) => (!element.confirm || (await confirmed(element.confirm))) && use(value);
  if (element.type === "button") {
    const properties = { className: `button ${element.style ?? ""}`, onclick: () => fire() };
    const label = plain(element.text);
    return element.url
      ? link(element.url, label, properties)
      : h("button", { type: "button", ...properties }, label);
  }
  const { node, read } = field(
    element,
    plain(element.placeholder) || (element.type === "overflow" ? "More" : "Choose"),
  );
  // On a closed select these keys would pick an option at once, and picking acts.
  node.onkeydown = (event) => {
    const picks = /^(.|Arrow.*|Page.*|Home|End)$/.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (event.target.tagName !== "SELECT" || !picks) return;
    event.preventDefault();
    node.showPicker?.();
  };
  node.onchange = () => {
    fire(read());
    if (element.type === "overflow") node.value = "";
  };
  return node;
}

// The form that holds this reads it with `read()` and reports on it with `complain(message)`.
function input(block) {
  const label = plain(block.label);
  const { node, read } = field(block.element, label);
  const error = h("p", { className: "error", role: "alert" });
  const complain = (message) => {
    error.textContent = message ?? "";
    node.ariaInvalid = String(Boolean(message));
    if (message) (node.querySelector("input") ?? node).focus();
  };
  return h(
    "div",
    { className: "input", blockId: block.block_id, read, complain },
    h(
      "div",
      { className: "label" },
      label,
      block.optional && h("span", { className: "muted" }, " (optional)"),
    ),
    node,
    block.hint && h("p", { className: "muted" }, plain(block.hint)),
    error,
  );
}

function field(element, ariaLabel) {
  const options = optionsOf(element);
  const initial = Object.entries(element)
    .filter(([key]) => key.startsWith("initial_"))
    .flatMap(([, value]) => value)
    .map((value) => value.value ?? value);
  if (options && /^multi_|checkboxes|radio_buttons/.test(element.type))
    return ticks(element, options, initial, ariaLabel);
  const placeholder = plain(element.placeholder);
  let node;
  if (options) {
    const prompt = h("option", { value: "" }, element.type === "overflow" ? "⋯" : placeholder || "Choose…");
    const entry = ({ value, text }) => h("option", { value }, plain(text));
    const group = ({ label, options }) => h("optgroup", { label: plain(label) }, options.map(entry));
    const entries = element.option_groups?.map(group) ?? options.map(entry);
    node = h("select", { ariaLabel, className: element.type }, prompt, entries);
  } else if (element.multiline) {
    node = h("textarea", { ariaLabel, placeholder, rows: 3 });
  } else {
    node = h("input", { ariaLabel, placeholder, type: INPUT_TYPES[element.type] ?? "text" });
  }
  node.value = initial[0] ?? "";
  return { node, read: () => node.value };
}

function ticks(element, options, initial, ariaLabel) {
  const type = element.type === "radio_buttons" ? "radio" : "checkbox";
  const name = crypto.randomUUID();
  const rows = options.map((option) =>
    h(
      "label",
      {},
      h("input", { type, name, value: option.value, checked: initial.includes(option.value) }),
      h(
        "span",
        {},
        text(option.text),
        option.description && h("div", { className: "muted" }, text(option.description)),
      ),
    ),
  );
  const node = h(
    "div",
    { className: "ticks", role: type === "radio" ? "radiogroup" : "group", ariaLabel },
    rows,
  );
  const ticked = () => [...node.querySelectorAll(":checked")].map((box) => box.value);
  return { node, read: () => (type === "radio" ? (ticked()[0] ?? "") : ticked()) };
}

function optionsOf(element) {
  const prefix = element.type.includes("users") ? "U" : element.type.includes("conversations") && "C";
  if (!prefix) return element.options ?? element.option_groups?.flatMap((group) => group.options);
  return Object.entries(workspace.names)
    .filter(([id]) => id.startsWith(prefix))
    .map(([value, name]) => ({ value, text: { text: name } }));
}
