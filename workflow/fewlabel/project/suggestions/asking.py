"""Put a question to a model, a few records at a time, and store each answer as it comes."""

import queue
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from fewlabel.core.errors import InputError
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.project.opened import OpenProject
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.suggestions import prompts
from fewlabel.project.suggestions.endpoint import (
    TOO_LONG,
    Address,
    Endpoint,
    Reply,
    UnreachedError,
    key_variable,
)
from fewlabel.project.suggestions.replies import ClassReader, checked_criteria, decoded
from fewlabel.project.suggestions.stored import (
    Prompt,
    Suggestion,
    all_opinions,
    in_use,
    store_suggestions,
)
from fewlabel.project.wording import counted, listed

CONCURRENCY, MAX_CONCURRENCY = 4, 64
# A longer text is not sent. Some servers would silently read only a part of it.
MAX_TEXT_CHARACTERS = 100_000
# After this many records in a row without a reply, the server is taken to be down.
MAX_FAILURES = 3
NOT_A_CLASS, NO_TEXT = "not a class", "no text"
_KEPT_CHARACTERS = 300


@dataclass
class Tally:
    """How far one asking has got."""

    # The records that it is to ask about, and those that its limit leaves for later.
    total: int
    later: int
    answered: int = 0
    # The records that got no usable answer, by the reason.
    no_answer: Counter[str] = field(default_factory=Counter)
    # Those that the server gave no reply for. Nothing is stored of them.
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # Of the records that people have labelled, how many were asked about, and got their labels.
    compared: int = 0
    agreed: int = 0
    stopped: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def done(self) -> int:
        """The records that need not be asked about again."""
        return self.answered + self.no_answer.total()

    @property
    def left(self) -> int:
        """The records that a further asking would ask about."""
        return self.total + self.later - self.done

    @property
    def tokens(self) -> str:
        """The tokens that the server has counted, in words."""
        return f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out"

    @property
    def progress(self) -> str:
        """How far it is, in a line."""
        return f"{self.done:,} of {counted(self.total, 'record')}, {self.tokens}"

    def as_dict(self) -> dict[str, Any]:
        """What `Project.ask` returns."""
        names = "answered", "failed", "left", "input_tokens", "output_tokens", "compared", "agreed"
        found = {name: getattr(self, name) for name in names}
        return found | {"no_answer": dict(self.no_answer), "notes": self.notes}

    def sentences(self) -> Iterator[str]:
        """What came of it."""
        if not self.total and not self.later:
            yield "Every record has been asked about with this prompt. Nothing was sent."
            return
        yield f"The model answered {counted(self.answered, 'record')}, with {self.tokens}."
        if self.no_answer:
            reasons = listed([f"{n:,} {why}" for why, n in self.no_answer.most_common()])
            yield f"{counted(self.no_answer.total(), 'record')} got no answer: {reasons}."
        if self.compared:
            yield (
                f"It gave people's label for {self.agreed:,} of the "
                f"{counted(self.compared, 'record')} that they have labelled."
            )
        if self.left:
            yield f"{counted(self.left, 'record is', 'records are')} left. Ask again to go on."


@dataclass
class Plan:
    """What is about to be asked. Nothing has been sent."""

    address: Address
    question: Question
    prompt: Prompt
    # The texts to send, in order, by record.
    texts: dict[int, str]
    later: int
    people: dict[int, Labels]

    @property
    def summary(self) -> str:
        """A line to begin with, which tells if a change has made every record due again."""
        prompt = "the same prompt as before" if self.prompt.number else "a new prompt"
        records = counted(len(self.texts), "record")
        return f"Asking {self.prompt.labeller} about {records}, with {prompt}."

    @property
    def needs_consent(self) -> bool:
        """Whether any text would leave this machine."""
        return bool(self.texts) and not self.address.is_local

    def what_leaves(self) -> str:
        """What would be sent, and where, for the user to agree to."""
        parts = [f"the text of {counted(len(self.texts), 'record')}", "the prompt"]
        if examples := len(self.prompt.examples):
            parts.append(f"{counted(examples, 'example')} with people's labels")
        if variable := key_variable():
            parts.append(f"the key in {variable}")
        plain = " The connection is not encrypted." * self.address.url.lower().startswith("http:")
        return (
            f"{self.address.host} is not this machine. Asking sends it {listed(parts)}. No other "
            f"column is sent, and names in the texts are not removed.{plain}"
        )


def make_plan(
    state: State,
    question: Question,
    address: Address,
    prompt: Prompt,
    limit: int | None,
    scored: Collection[int],
    again: bool,
) -> Plan:
    """The records that a prompt has not been put to, or whose text has changed since.

    Labelled records go first, so that a short trial shows how good the answers are. The `scored`
    ones come last among them, so that a prompt is tuned on others where there are any.
    """
    if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int) or limit < 0):
        raise InputError(f"The limit must be a number of records, not {limit!r}.")
    if question.screens and not prompt.details["criteria"] and not prompt.details["edited"]:
        raise InputError("The model needs criteria to screen by. Set them, or write a prompt.")
    texts, first_copy = state.records.model_texts, state.records.first_copy
    done = {first_copy[record] for record in prompt.examples} | {
        record
        for opinions in all_opinions(state, question)
        if opinions.prompt.number == prompt.number
        for record, said in opinions.suggestions.items()
        if said.details["text"] == text_digest(texts[record])[:12]
        if said.classes is not None or not again
    }
    outcomes = state.outcomes(question).items()
    people = {record: outcome.labels for record, outcome in outcomes if outcome.labels is not None}
    wanted = _applicable(state, question, prompt.labeller) - done
    # Not in the order of the project's random draws, whose answers a trial would then show.
    places = np.random.default_rng([state.settings["seed"], 1]).random(len(texts)).tolist()
    order = sorted(wanted, key=lambda n: (n not in people, n in scored, places[n]))
    chosen = {record: texts[record] for record in order[:limit]}
    return Plan(address, question, prompt, chosen, len(order) - len(chosen), people)


def _applicable(state: State, question: Question, model: str) -> set[int]:
    """The records that meet a question's condition: by people's labels, or else by the model's."""
    records = set(state.records.distinct.tolist())
    for other in (other for other in state.questions if other.number in question.only_if):
        own = (one.labels for one in in_use(all_opinions(state, other)) if one.model == model)
        outcomes = state.outcomes(other).items()
        labels = next(own, {}) | {n: o.labels for n, o in outcomes if o.labels is not None}
        wanted = question.only_if[other.number]
        records &= {record for record, names in labels.items() if wanted.intersection(names)}
    return records


class Asking:
    """One go through a plan.

    Args:
        project: Where the answers are stored.
        plan: What to ask.
        concurrency: How many requests may be under way at once.
        report: Called whenever more records are done.
        stop: Ends the asking, once the replies that are under way have been stored.
    """

    def __init__(
        self,
        project: OpenProject,
        plan: Plan,
        concurrency: int = CONCURRENCY,
        report: Callable[[Tally], None] = lambda _: None,
        stop: threading.Event | None = None,
    ) -> None:
        if type(concurrency) is not int or not 1 <= concurrency <= MAX_CONCURRENCY:
            raise InputError(f"Send 1 to {MAX_CONCURRENCY} requests at once, not {concurrency!r}.")
        self.project, self.plan, self.concurrency, self.report = project, plan, concurrency, report
        self.tally = Tally(len(plan.texts), plan.later)
        self._stop, self._halt = stop or threading.Event(), threading.Event()
        self._read = ClassReader(plan.question)
        self._replies = queue.SimpleQueue[tuple[int, Reply | Exception]]()
        self._under_way, self._failures = 0, 0
        self._error: Exception | None = None

    def run(self) -> Tally:
        """Ask. After an error or a first Ctrl-C, too, the replies under way are stored."""
        plan = self.plan
        if not plan.texts:
            return self.tally
        schema = prompts.reply_schema(plan.question, plan.prompt.details["criteria"])
        self.project.work.mkdir(parents=True, exist_ok=True)
        endpoint = Endpoint(plan.address, plan.prompt.labeller, schema, self._halt)
        # In a thread, since Ctrl-C would otherwise fall between a reply and its storing.
        ended = threading.Event()
        threading.Thread(target=self._work, args=[endpoint, ended], daemon=True).start()
        try:
            _wait_for(ended)
        except KeyboardInterrupt:
            self._stop.set()
            self.tally.stopped = True
            self.report(self.tally)
            _wait_for(ended)
            raise
        self.tally.stopped = self._stop.is_set() and self.tally.done < self.tally.total
        if self._error is not None:
            raise self._error
        if endpoint.works and "response_format" not in endpoint.options:
            self._note("The server has no structured output, so the replies were read as text.")
        return self.tally

    def _work(self, endpoint: Endpoint, ended: threading.Event) -> None:
        try:
            with closing(endpoint), FileLock(self.project.work / "asking.lock", blocking=False):
                self._send_all(endpoint)
        except Timeout:
            self._end_with(InputError("A model is being asked about this project already. Wait."))
        except Exception as error:
            self._end_with(error)
        finally:
            ended.set()

    def _send_all(self, endpoint: Endpoint) -> None:
        waiting = list(reversed(self.plan.texts))
        while self._under_way or (waiting and not self._halt.is_set()):
            if self._stop.is_set():
                self._halt.set()
            # One request goes alone, until the key and the model are known to be right.
            room = self.concurrency if endpoint.works else 1
            while waiting and self._under_way < room and not self._halt.is_set():
                # A second Ctrl-C must end the process, which a pool's threads would prevent.
                work = endpoint, waiting.pop()
                threading.Thread(target=self._ask, args=work, daemon=True).start()
                self._under_way += 1
            self._take_replies(endpoint)

    def _ask(self, endpoint: Endpoint, record: int) -> None:
        text, reply = self.plan.texts[record], Reply(problem=NO_TEXT)
        try:
            if len(text) > MAX_TEXT_CHARACTERS:
                reply.problem = TOO_LONG
            elif text.strip():
                before = self.plan.prompt.details["messages"]
                reply = endpoint.complete([*before, prompts.record_message(text)])
            self._replies.put((record, reply))
        except Exception as error:
            self._replies.put((record, error))

    def _take_replies(self, endpoint: Endpoint) -> None:
        """Wait briefly for replies, and store all that have come."""
        try:
            replies = [self._replies.get(timeout=0.1)]
        except queue.Empty:
            return
        replies += [self._replies.get() for _ in range(self._replies.qsize())]
        self._under_way -= len(replies)
        said = []
        for record, reply in replies:
            if isinstance(reply, Reply):
                said.append(self._suggestion(record, reply))
                self._failures = 0
            elif not isinstance(reply, UnreachedError):
                self._end_with(reply)
            elif not self._halt.is_set():
                self._fail(str(reply), endpoint)
        with self.project.changing() as state:
            store_suggestions(state, self.plan.prompt, said)
        self.report(self.tally)

    def _end_with(self, error: Exception) -> None:
        self._halt.set()
        self._error = self._error or error

    def _fail(self, failure: str, endpoint: Endpoint) -> None:
        tally, url = self.tally, self.plan.address.url
        tally.failed, self._failures = tally.failed + 1, self._failures + 1
        self._note(f"Some records got no reply from the server ({failure}).")
        if self._failures >= MAX_FAILURES or (tally.failed == tally.total and not endpoint.works):
            kept = f" {counted(tally.done, 'record is', 'records are')} saved." * bool(tally.done)
            self._end_with(InputError(f"{url}: the server keeps failing ({failure}).{kept}"))

    def _note(self, note: str) -> None:
        if not any(note[:20] == earlier[:20] for earlier in self.tally.notes):
            self.tally.notes.append(note)

    def _suggestion(self, record: int, reply: Reply) -> Suggestion:
        """What a reply comes to. It is added to the tally."""
        plan, tally, text = self.plan, self.tally, self.plan.texts[record]
        answer = None if reply.problem else decoded(reply.text)
        labels = self._read(answer)
        details: dict[str, Any] = {"text": text_digest(text)[:12], "host": plan.address.host}
        details["tokens"] = reply.tokens
        if reply.named and reply.named != plan.prompt.labeller:
            details["named"] = reply.named
            self._note(f"The server names the model that answered as {reply.named!r}.")
        if labels is None:
            details |= {"problem": reply.problem or NOT_A_CLASS}
            details |= {"reply": reply.text[:_KEPT_CHARACTERS]}
            tally.no_answer[details["problem"]] += 1
        else:
            tally.answered += 1
            if checked := checked_criteria(answer, plan.prompt.details["criteria"], text):
                details["criteria"] = checked
        tally.input_tokens += reply.tokens[0]
        tally.output_tokens += reply.tokens[1]
        if record in plan.people:
            tally.compared += 1
            tally.agreed += labels == plan.people[record]
        classes = None if labels is None else plan.question.numbers_of(labels)
        return Suggestion(plan.prompt.number, record, classes, details)


def _wait_for(event: threading.Event) -> None:
    """In short waits, since a long one cannot be interrupted on every system."""
    while not event.wait(0.02):
        pass
