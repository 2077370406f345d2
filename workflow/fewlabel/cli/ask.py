"""`fewlabel ask`."""

import sys
import textwrap
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.errors import InputError

if TYPE_CHECKING:
    from fewlabel.api.project import Project
    from fewlabel.project.suggestions.asking import Plan, Tally
    from fewlabel.project.suggestions.grading import Figure, Grade

# How often progress is shown in a terminal, and in a log.
_SECONDS = {True: 0.2, False: 20}


def add_arguments(parser: ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="the project's folder")
    add("--url", help="an OpenAI-compatible endpoint, such as http://127.0.0.1:11434/v1")
    add("--model", metavar="NAME", help="the model's name")
    add("--limit", metavar="N", type=int, help="ask about this many records at most; try 20 first")
    add("--question", metavar="NAME", help="the question to put; by default, the first")
    add("--prompt", metavar="FILE", type=Path, help="instructions of your own, which are then kept")
    add("--examples", metavar="N", type=int, help="how many labels to show the model (6)")
    add("--concurrency", metavar="N", type=int, default=4, help="requests at once (4)")
    add("--allow-remote", action="store_true", help="agree that the texts leave this machine")
    add("--again", action="store_true", help="also ask where there was no usable answer")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--show-prompt", action="store_true", help="print the instructions, and send nothing")
    instead("--report", action="store_true", help="print the report card, and send nothing")
    instead("--answers", metavar="FILE", type=Path, help="take the answers from this file instead")
    add("--column", metavar="NAME", help="the column of answers, in that file or in the records")


def main(options: Namespace) -> int:
    """Get the answers, and print the report card."""
    from fewlabel.api.project import Project

    with Project(options.folder) as project:
        if options.show_prompt:
            print(project.prompt(options.question))
            return 0
        status, prompt = 0, options.prompt and _read_prompt(options.prompt)
        if options.answers or options.column:
            given = {"by": options.model, "question": options.question, "prompt": prompt or ""}
            print("\n".join(project.suggest(options.answers, options.column, **given)))
        elif not options.report:
            status = _ask(project, options, prompt)
        project.prepare()
        print("\n".join(_card(project.grades(options.question))))
    return status


def _read_prompt(path: Path) -> str:
    from fewlabel.ingest.formats.decoding import open_text
    from fewlabel.ingest.rows import Columns
    from fewlabel.ingest.source import InputFile
    from fewlabel.project.suggestions.prompts import MAX_PROMPT_CHARACTERS

    if not path.is_file():
        raise InputError(f"{path}: there is no such file. --prompt takes a file of instructions.")
    if not path.stat().st_size:
        return ""
    with open_text(InputFile(path, Columns())) as file:
        return file.read(MAX_PROMPT_CHARACTERS + 1).lstrip("\ufeff")


def _ask(project: "Project", options: Namespace, prompt: str | None) -> int:
    from fewlabel.project.suggestions.asking import Asking

    if not (options.url and options.model):
        raise InputError("Name the endpoint with --url, and its model with --model.")
    names = options.url, options.model, options.limit, options.question
    plan = project.plan_asking(*names, prompt, options.examples, options.again)
    if plan.needs_consent:
        _get_consent(plan, options.allow_remote)
    if plan.texts:
        print(plan.summary, file=sys.stderr)
    progress = _Progress()
    try:
        tally = Asking(project, plan, options.concurrency, progress).run()
    finally:
        progress.end()
    print("\n".join([*tally.sentences(), *tally.notes]))
    return int(tally.failed > 0)


def _get_consent(plan: "Plan", given: bool) -> None:
    print(textwrap.fill(plan.what_leaves(), 100), file=sys.stderr)
    if given:
        return
    if sys.stdin.isatty():
        print("Send them? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise InputError("Nothing was sent. To agree, answer yes in a terminal, or add --allow-remote.")


class _Progress:
    """One line that is rewritten in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal, self._shown = sys.stderr.isatty(), time.monotonic()

    def __call__(self, tally: "Tally") -> None:
        if tally.stopped or time.monotonic() - self._shown >= _SECONDS[self._terminal]:
            line = tally.progress + "; waiting for the last replies" * tally.stopped
            print(f"\r{line}\033[K" if self._terminal else f"{line}\n", end="", file=sys.stderr)
            sys.stderr.flush()
            self._shown = time.monotonic()

    def end(self) -> None:
        if self._terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _card(grades: Sequence["Grade"]) -> Iterator[str]:
    if not any(grade.accuracy for grade in grades if grade.kind == "language model"):
        yield "\nThere is no report card yet: it takes random records with a label and an answer."
        yield "Draw some on the app's page Language model, or in Python with `start_audit`."
        return
    yield "\nReport card on the random labels, with 95% intervals. No answer counts as a wrong one."
    for grade in (grade for grade in grades if grade.accuracy):
        yield f"\n{grade.title}"
        yield _line("agreement" if grade.kind == "people" else "accuracy", grade.accuracy)
        yield from [_line("kappa", grade.kappa, ".2f")] if grade.kappa else ()
        yield from (_line(f"sensitivity: {n}", f) for n, f in grade.sensitivity.items())


def _line(name: str, figure: "Figure | None", style: str = ".0%") -> str:
    assert figure is not None
    interval = f"({figure.ci_low:{style}} to {figure.ci_high:{style}})"
    return f"  {figure.value:>5{style}} {interval:<16} of {figure.records:<5,} {name}"
