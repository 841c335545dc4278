// Slack's text formats, as elements.

import { h } from "./dom.js";
import { workspace } from "./sandbox.js";

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const STYLES = { "*": "strong", _: "em", "~": "s" };
const INLINE =
  /`([^`\n]+)`|<([^<>|]+)(?:\|([^<>]*))?>|(?<![\p{L}\p{N}])([*_~])(?=\S)(.+?)(?<=\S)\4(?![\p{L}\p{N}])/gu;
const QUOTE = /((?:^(?:>|&gt;).*\n?)+)/m;

export const decode = (text) => text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity]);
export const plain = (object) => decode(object?.text ?? "");
export const text = (object) => (object.type === "mrkdwn" ? mrkdwn(object.text) : plain(object));

export function link(href, label, properties = {}) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return h("span", {}, label);
  return h("a", { href, target: "_blank", rel: "noopener noreferrer", ...properties }, label);
}

export function mrkdwn(source) {
  return source
    .split(/```\n?([^]*?)```\n?/)
    .map((part, index) => (index % 2 ? h("pre", {}, decode(part)) : quotes(part)));
}

function quotes(source) {
  const unquoted = (part) => part.replace(/^(?:>|&gt;) ?/gm, "").trimEnd();
  return source
    .split(QUOTE)
    .map((part, index) => (index % 2 ? h("blockquote", {}, inline(unquoted(part))) : inline(part)));
}

function inline(source) {
  const nodes = [];
  let end = 0;
  for (const match of source.matchAll(INLINE)) {
    const [whole, code, target, label, mark, styled] = match;
    nodes.push(decode(source.slice(end, match.index)));
    if (code) nodes.push(h("code", {}, decode(code)));
    else if (target) nodes.push(token(decode(target), decode(label ?? "")));
    else nodes.push(h(STYLES[mark], {}, inline(styled)));
    end = match.index + whole.length;
  }
  return [...nodes, decode(source.slice(end))];
}

function token(target, label) {
  const [sigil, id] = [target[0], target.slice(1)];
  if (target.startsWith("!date")) return label;
  if (sigil === "!") return h("span", { className: "mention" }, label || `@${id}`);
  if ("@#".includes(sigil))
    return h("span", { className: "mention" }, sigil + (workspace.names[id] ?? (label || id)));
  return link(target, label || target);
}
