"""Settings, from the environment and `.env`. What an owner changes day to day lives in the shop instead."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from yarl import URL

from shop.errors import Refusal
from shop.setup import Team


def _shaped(pattern: str, expected: str) -> AfterValidator:
    def check(value: str | SecretStr) -> str | SecretStr:
        if not re.fullmatch(pattern, value if isinstance(value, str) else value.get_secret_value()):
            raise ValueError(f"should be {expected}")
        return value

    return AfterValidator(check)


def _url(value: str) -> str:
    with suppress(ValueError):
        if URL(value).host:
            return value
    raise ValueError("has a malformed host or port")


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


UserId = Annotated[str, _shaped(r"[UW][A-Z0-9_]+", "Slack member ids such as U012AB3CD, comma-separated")]
UserIds = Annotated[list[UserId], NoDecode, BeforeValidator(_split)]
ChannelId = Annotated[str, _shaped(r"[CG][A-Z0-9_]+", "a channel id such as C012AB3CD, not the channel's name")]
Url = Annotated[str, _shaped(r"https?://\S+", "an address that starts with http:// or https://"), AfterValidator(_url)]
Secret = Annotated[SecretStr, _shaped(r"[!-~]+", "one word of plain letters, digits and signs; copy it again")]
BotToken = Annotated[SecretStr, _shaped(r"(xoxe\.)?xoxb-[!-~]+", "the bot token, which starts with xoxb-")]
AppToken = Annotated[SecretStr, _shaped(r"xapp-[!-~]+", "an app-level token, which starts with xapp-")]
RedisUrl = Annotated[SecretStr, _shaped(r"(rediss?|unix)://\S+", "a redis://, rediss:// or unix:// address")]
Port = Annotated[int, Field(ge=0, le=65535)]


class ModelSettings(BaseSettings):
    """All that a throwaway shop takes from the environment."""

    model_config = SettingsConfigDict(
        env_prefix="FRONTDESK_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    openai_api_key: SecretStr | None = Field(default=None, alias="OPENAI_API_KEY")
    openai_base_url: Url | None = Field(default=None, alias="OPENAI_BASE_URL")
    model: str = "gpt-6-luna"
    model_api: Literal["auto", "chat", "responses", "json"] = "auto"
    model_trust: Literal["auto", "full", "cards"] = "auto"
    model_timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    instructions: Path | None = None

    @classmethod
    def load(cls) -> Self:
        settings, wrong = cls.salvage()
        if wrong:
            raise Refusal("\n".join(wrong.values()))
        return settings

    @classmethod
    def salvage(cls) -> tuple[Self, dict[str, str]]:
        """The settings, with defaults in place of the wrong ones, and a line about each of those by variable."""
        try:
            return cls(), {}
        except ValidationError as error:
            # Pydantic's own message repeats the value, which may be a secret.
            causes = {str(each["loc"][0]): explain(each) for each in error.errors()}
            defaults = {field.alias or name: field.default for name, field in cls.model_fields.items()}
            wrong = {_variable(name): f"{_variable(name)}: {cause}." for name, cause in causes.items()}
            return cls(**{name: defaults[name] for name in causes}), wrong
        except UnicodeDecodeError:
            raise Refusal(".env is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise Refusal(f".env cannot be read: {error.strerror}.") from None

    @property
    def has_model(self) -> bool:
        return bool(self.openai_api_key or self.openai_base_url)

    @property
    def seconds_for_model(self) -> float:
        """A model on this machine may need most of a minute just to read its instructions."""
        is_local = URL(self.openai_base_url or "").host in ("localhost", "127.0.0.1", "::1")
        return self.model_timeout or (120 if is_local else 30)


class Settings(ModelSettings):
    slack_bot_token: BotToken | None = Field(default=None, alias="SLACK_BOT_TOKEN")
    slack_app_token: AppToken | None = Field(default=None, alias="SLACK_APP_TOKEN")
    slack_signing_secret: Secret | None = Field(default=None, alias="SLACK_SIGNING_SECRET")
    slack_api_url: Url = Field(default="https://slack.com/api/", alias="SLACK_API_URL")
    staff_channel: ChannelId | None = None
    admins: UserIds = []
    staff: UserIds = []

    redis_url: RedisUrl | None = Field(default=None, alias="REDIS_URL")
    trust_redis: bool = False
    data_dir: Path = Path(".frontdesk")

    host: str = "127.0.0.1"
    port: Port = 3000
    metrics_host: str = "127.0.0.1"
    metrics_port: Port | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    messages_per_minute: int = Field(default=60, gt=0)
    tokens_per_day: int = Field(default=20_000_000, ge=0)

    @property
    def configured_team(self) -> Team:
        return Team(admins=self.admins, staff=self.staff)

    def missing_to_run(self) -> list[str]:
        needs = {
            "SLACK_BOT_TOKEN is not set: copy it from the Slack app's OAuth & Permissions page.": (
                self.slack_bot_token
            ),
            "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.": (
                self.slack_app_token or self.slack_signing_secret
            ),
            "FRONTDESK_STAFF_CHANNEL is not set: give the id of the private channel for approvals.": (
                self.staff_channel
            ),
        }
        return [message for message, value in needs.items() if not value]


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def explain(error: ErrorDetails) -> str:
    return error["msg"].removeprefix("Value error, ").removeprefix("Input ")


def _variable(field: str) -> str:
    return field if field.isupper() else f"FRONTDESK_{field.upper()}"
