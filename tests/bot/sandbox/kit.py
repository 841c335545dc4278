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


def serve_toy_desk(app, slack):
    """Repeats what it hears, and asks staff to approve or decline it."""

    @app.event("message")
    async def heard(event, client):
        if event.get("bot_id") or event.get("subtype") not in (None, "file_share"):
            return
        where = {"channel": event["channel"], "thread_ts": event.get("thread_ts")}
        slack.trace("call", "repeat", '{"times": 1}')
        await client.chat_postMessage(**where, text=f"Heard {event['text']}")
        if event["channel_type"] == "im":
            card = [section("*Needs approval*"), actions(button("Approve"), button("Decline", "decline"))]
            await client.chat_postMessage(channel="C0STAFF", text="Needs approval", blocks=card)

    @app.action("go")
    async def approved(ack, body, respond):
        await ack()
        await respond(text=f"Approved by <@{body['user']['id']}>", replace_original=True)

    @app.action("decline")
    async def declining(ack, body, client):
        await ack()
        view = modal(field("Note"), field("Day", select("Mon", "Tue")))
        await client.views_open(trigger_id=body["trigger_id"], view=view)

    @app.view("form")
    async def declined(ack, view, client):
        await ack()
        note, day = (view["state"]["values"][key]["value"] for key in ("note", "day"))
        text = f"Declined: {note['value']}, try {day['selected_option']['value']}"
        await client.chat_postMessage(channel="U0CUSTOMER", text=text)

    @app.command("/desk")
    async def commanded(ack, command):
        await ack(f"{command['user_id']} ran {command['text']}")
