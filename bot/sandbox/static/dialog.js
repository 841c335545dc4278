// The frame shared by modals and confirmations.

import { h } from "./dom.js";
import { plain, text } from "./mrkdwn.js";

export function openDialog({ title, body, submit, close, style = "primary", onSubmit, onCancel }) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  const footer = h(
    "footer",
    {},
    h("button", { type: "button", className: "button", onclick: onCancel }, plain(close) || "Cancel"),
    submit && h("button", { className: `button ${style}` }, plain(submit)),
  );
  const form = h("form", { onsubmit, noValidate: true }, h("h2", {}, plain(title)), body, footer);
  const dialog = h(
    "dialog",
    { ariaLabel: plain(title), oncancel: onCancel, onclose: () => dialog.remove() },
    form,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function confirmed(confirm) {
  return new Promise((resolve) => {
    const answer = (yes) => () => {
      dialog.close();
      resolve(yes);
    };
    const dialog = openDialog({
      title: confirm.title,
      body: h("div", { className: "blocks" }, h("div", { className: "prose" }, text(confirm.text))),
      submit: confirm.confirm ?? { text: "Yes" },
      close: confirm.deny,
      style: confirm.style,
      onSubmit: answer(true),
      onCancel: answer(false),
    });
  });
}
