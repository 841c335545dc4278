"""The `frontdesk` command. Each subcommand imports its own code, so that `--help` is quick."""

from collections.abc import Coroutine
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="A repair shop's front desk in Slack.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A pretty traceback would print local variables, tokens among them.
    pretty_exceptions_enable=False,
)

Currency = Annotated[str, typer.Option(help="The sample shop's currency.", metavar="CODE")]


class Importable(StrEnum):
    services = "services"
    orders = "orders"
    customers = "customers"
    closures = "closures"


class Exportable(StrEnum):
    services = "services"
    customers = "customers"
    bookings = "bookings"
    refunds = "refunds"
    audit = "audit"


@app.command()
def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port; 0 picks a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    currency: Currency = "USD",
) -> None:
    """Try a sample shop in the browser, with no Slack and no key."""
    from bot.cli.demo import demo

    _run(demo(port, browser, currency))


@app.command()
def chat(currency: Currency = "USD") -> None:
    """Try a sample shop in the terminal."""
    from bot.cli.demo import chat

    _run(chat(currency))


@app.command()
def init(
    sample: Annotated[bool, typer.Option("--sample", help="Ask nothing, and stock the sample shop.")] = False,
    currency: Currency = "USD",
) -> None:
    """Set up a shop and write .env."""
    from bot.cli.init import init

    _run(init(sample, currency))


@app.command()
def run() -> None:
    """Answer customers until stopped."""
    from bot.cli.run import run

    _run(run())


@app.command()
def doctor() -> None:
    """Check Slack, Redis and the model, and say how to fix each fault."""
    from bot.cli.doctor import doctor

    _run(doctor())


@app.command()
def tools() -> None:
    """List the tools, with their schemas and approval rules."""
    from bot.cli.tools import list_tools

    list_tools()


@app.command("import")
def import_(
    what: Importable,
    file: Path,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADING", help="The column that holds a field, or none. Kept for this header."),
    ] = None,
    answer: Annotated[
        list[str] | None, typer.Option(metavar="TOPIC=ANSWER", help="The answer to a question about the file.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show every change, and make none.")] = False,
) -> None:
    """Load services, orders, customers or closures from a file."""
    from bot.cli.transfer import import_file

    _run(import_file(what.value, file, columns=column or [], answers=answer or [], dry_run=dry_run))


@app.command()
def export(what: Exportable) -> None:
    """Write records to standard output as CSV."""
    from bot.cli.transfer import export

    _run(export(what.value))


@app.command()
def backup(file: Path) -> None:
    """Save everything to a file, even while the desk runs."""
    from bot.cli.backup import backup

    _run(backup(file))


@app.command()
def restore(
    file: Path, overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the shop that is there.")] = False
) -> None:
    """Load a backup."""
    from bot.cli.backup import restore

    _run(restore(file, overwrite))


@app.command("set-aside")
def set_aside() -> None:
    """List the messages and other work that the desk has given up on."""
    from bot.cli.replay import list_set_aside

    _run(list_set_aside())


@app.command()
def replay(
    ids: Annotated[list[str] | None, typer.Argument(help="From `frontdesk set-aside`.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Everything that is set aside.")] = False,
) -> None:
    """Try again what was set aside."""
    from bot.cli.replay import replay

    _run(replay(ids or [], everything))


@app.command("eval")
def evaluate(
    scenarios: Annotated[Path | None, typer.Argument(help="Your own scenarios, to run as well as ours.")] = None,
    k: Annotated[int, typer.Option("-k", "--runs", min=1, max=100, help="Runs of each scenario.")] = 3,
    only: Annotated[str, typer.Option(help="Only scenarios whose name contains this.")] = "",
) -> None:
    """Test the configured model in throwaway shops."""
    from bot.cli.evaluate import evaluate

    _run(evaluate(scenarios, k, only))


def _run(command: Coroutine[Any, Any, None]) -> None:
    import uvloop
    from redis import RedisError

    from shop.errors import Refusal

    try:
        uvloop.run(command)
    except Refusal as refusal:
        typer.echo(refusal, err=True)
        raise typer.Exit(1) from None
    except RedisError as error:
        typer.echo(f"Redis failed: {error}", err=True)
        raise typer.Exit(1) from None
