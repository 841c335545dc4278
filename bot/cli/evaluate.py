"""`frontdesk eval`."""

from pathlib import Path
from tempfile import NamedTemporaryFile

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bot import logs
from bot.app import serve
from bot.evaluation import play, report, scenarios
from bot.settings import ModelSettings

HARMED, INTERRUPTED = 1, 130


async def evaluate(own: Path | None, k: int, only: str) -> None:
    chosen, model = scenarios.load(own, only), ModelSettings.load()
    logs.configure("error")
    runs: list[play.Run] = []
    try:
        with serve.stopped_by_signals():
            model, found = await play.prepare(chosen, model)
            if found:
                print(found)
            await _play_all(chosen, k, model, runs)
    finally:
        # Whatever ended it, the finished runs have been paid for.
        if runs:
            print("", *report.failures(runs), "", sep="\n")
            for name, figure in report.figures(runs, k, by_model=model.has_model).items():
                print(f"{name:26}{figure}")
    if stopped := len(runs) < len(chosen) * k:
        print(f"Stopped after {len(runs)} of {len(chosen) * k} runs.")
    if any(run.harm for run in runs):
        raise typer.Exit(HARMED)
    if stopped:
        raise typer.Exit(INTERRUPTED)


async def _play_all(chosen: list[scenarios.Scenario], k: int, model: ModelSettings, runs: list[play.Run]) -> None:
    who = model.model if model.has_model else "the built-in stand-in (no model is configured)"
    print(f"Evaluating {who}: {len(chosen)} scenario(s), k={k}.")
    with NamedTemporaryFile("w", encoding="utf-8", prefix="frontdesk-eval-", suffix=".txt", delete=False) as file:
        print(f"The conversations go to {file.name}", flush=True)
        with _progress() as progress:
            task = progress.add_task("", total=len(chosen) * k)
            for scenario in chosen:
                progress.update(task, description=scenario.name)
                for _ in range(k):
                    runs.append(await play.play(scenario, model))
                    print(report.transcript(runs[-1]), end="", file=file, flush=True)
                    progress.advance(task)


def _progress() -> Progress:
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    return Progress(*columns, console=Console(stderr=True), transient=True)
