// The three places where blocks appear: messages, the Home tab and modals.

import { drawBlocks } from "./blocks.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { mrkdwn } from "./mrkdwn.js";
import { act, workspace } from "./sandbox.js";

const EMOJI = { eyes: "👀", white_check_mark: "✅" };
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

const usedBy = (user, on) => (block, element, value) =>
  act({ do: "use", user, on, block: block.block_id, action: element.action_id, value });

export function avatar(user) {
  if (user === workspace.bot) return h("img", { className: "avatar", src: "/static/icon.svg", alt: "" });
  const role = Object.keys(workspace.people).find((role) => workspace.people[role].id === user) ?? "";
  const initials = workspace.names[user].split(" ").map((word) => word[0]);
  return h("span", { className: `avatar ${role.toLowerCase()}`, ariaHidden: "true" }, initials);
}

export function drawMessage(message, reader, onReply) {
  const name = workspace.names[message.user];
  const time = new Date(message.ts * 1000).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const byline = h(
    "div",
    { className: "byline" },
    h("strong", {}, name),
    message.bot_id && h("span", { className: "badge" }, "APP"),
    h("span", { className: "muted" }, time, message.only_for && " · Only visible to you"),
    !message.only_for && h("button", { className: "reply-button", onclick: onReply }, "Reply in thread"),
  );
  const content = message.blocks
    ? drawBlocks(message.blocks, usedBy(reader, message.ts))
    : h("div", { className: "prose" }, mrkdwn(message.text));
  const reactions = message.reactions?.map(({ name }) =>
    h("span", { className: "reaction", role: "img", ariaLabel: name }, EMOJI[name] ?? `:${name}:`),
  );
  const article = h(
    "article",
    { ariaLabel: name },
    avatar(message.user),
    h("div", {}, byline, content, message.files?.map(drawFile), reactions),
  );
  article.dataset.ts = message.ts;
  article.classList.toggle("reply", Boolean(message.thread_ts));
  article.classList.toggle("ephemeral", Boolean(message.only_for));
  return article;
}

function drawFile(file) {
  const href = `/page/files/${file.id}`;
  const picture = PICTURE.test(file.mimetype) && h("img", { src: href, alt: file.title });
  return h("a", { className: "file", href, download: file.name }, picture || `📄 ${file.title}`);
}

export const drawHome = (person) =>
  h("div", { className: "home" }, drawBlocks(person.home.blocks, usedBy(person.id, person.home.id)));

let open = null;

export function syncModal() {
  const person = Object.values(workspace.people).find((person) => person.modal);
  if (person?.modal.hash === open?.hash) return;
  open?.dialog.close();
  open = person ? { hash: person.modal.hash, dialog: openModal(person.id, person.modal) } : null;
}

function openModal(user, view) {
  const body = drawBlocks(view.blocks, usedBy(user, view.id));
  const inputs = [...body.querySelectorAll(".input")];
  let sending = false;
  const onSubmit = async () => {
    if (sending) return;
    sending = true;
    const values = Object.fromEntries(inputs.map((input) => [input.blockId, input.read()]));
    const { errors = {} } = await act({ do: "submit", user, values });
    sending = false;
    // Backwards, so that focus ends on the first field at fault.
    for (const input of inputs.toReversed()) input.complain(errors[input.blockId]);
  };
  return openDialog({ ...view, body, onSubmit, onCancel: () => act({ do: "close", user }) });
}
