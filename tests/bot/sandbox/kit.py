"""Short ways to write Block Kit."""


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def button(label, action_id="go", **more):
    return {"type": "button", "text": plain(label), "action_id": action_id, **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def select(*labels, kind="static_select", **more):
    return {"type": kind, "action_id": "pick", "options": [option(label) for label in labels], **more}


def field(label, element=None, **more):
    element = {"type": "plain_text_input", **(element or {}), "action_id": "value"}
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element, **more}


def modal(*blocks, title="Decline"):
    buttons = {"title": plain(title), "submit": plain("Send")}
    return {"type": "modal", "callback_id": "form", **buttons, "blocks": list(blocks)}
