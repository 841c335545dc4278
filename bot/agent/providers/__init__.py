"""Models served by OpenAI, or by any server that speaks one of its two APIs."""

from bot.agent.providers.provider import Provider
from bot.agent.providers.routes import ApiChoice

__all__ = ["ApiChoice", "Provider"]
