"""What the agent says: a turn's words and cards as messages, and its notices to staff."""

from collections.abc import Iterable

from bot.slack.blocks import MOST_BLOCKS, Card, notice, prose
from bot.slack.live import has_live_part
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import mention
from shop.storage.tx import Tx

DO_NOT_RIDE = "⚠️ Please don’t ride it until a mechanic has seen it."
HOT_BATTERY = "Don’t charge the battery, and keep it outdoors, away from anything that can burn."
SENT_BY_DM = Card("I’ve sent you the details in a direct message.")
NO_SENSE = Card("Sorry, I couldn’t make sense of that.")


def as_messages(words: str, cards: Iterable[tuple[Card, bool]]) -> list[Card]:
    """As few as will do. Each card comes with whether its buttons can be used once, which a message can hold one of."""
    messages = [prose(words)] if words else []
    has_single_use = False
    # A live card ends its message.
    for card, single_use in sorted(cards, key=lambda each: has_live_part(each[0])):
        joined = card.after(messages[-1]) if messages and not (has_single_use and single_use) else None
        if joined and len(joined.as_blocks()) <= MOST_BLOCKS:
            messages[-1], has_single_use = joined, has_single_use or single_use
        else:
            messages.append(card)
            has_single_use = single_use
    return messages


def text(words: str) -> Card:
    return notice(words)


def alert(category: str, customer: str, said: str) -> Card:
    return notice(said).after(Card(f"{category.capitalize()}, from {mention(customer)}:"))


def tell_staff(tx: Tx, words: str) -> None:
    Post(card=notice(words)).queue(tx)


def send(tx: Tx, to: Place, words: str) -> None:
    Post(to=to, card=notice(words)).queue(tx)
