"""The command line's flags."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

# The flags that become the config keys of the same names.
_READING = {
    "text": "a text column; repeat to join several",
    "label": "the label column; repeat for several 0/1 columns",
    "id": "the column that names a row",
    "document": "rows are the sentences of the documents that this column names",
    "group": "rows with the same value here share a fold",
    "split": "a column of train, dev and test, in place of cross-validation",
    "time": "a column of dates: train on the earlier rows, and test on the latest quarter",
    "date_order": "dmy, mdy or ymd, where the dates do not show it",
    "site": "a column of sites: test on each with models that never saw it",
    "subgroup": "a column whose values each get scores; repeat for several",
    "positive": "the wanted one of two classes",
    "no_label": "the value that means labelled, with no class",
    "encoding": "the file's character encoding",
    "delimiter": "the character between cells",
    "quoting": "standard, or none if quotation marks are ordinary characters",
    "sheet": "the sheet of a workbook",
}
_OF_VALIDATION = ("split", "time", "date_order", "site", "subgroup")
_FILES: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "FILE"}
_QUESTIONS: dict[str, Any] = {
    "type": Path,
    "metavar": "FILE",
    "help": "several questions, each with its classes or criteria, in YAML",
}
# The commands whose modules add their flags.
_WITH_OWN_FLAGS = {
    "app": "Open your projects in the browser: start one, label, and work as a team.",
    "ask": "Ask a language model for its answers, as suggestions to a project.",
    "serve": "Answer requests for a saved model's predictions over HTTP.",
}
_OF_TEXTS = ("text", "id", "document", "encoding", "delimiter", "quoting", "sheet")


def build_parser() -> ArgumentParser:
    """The parser of all subcommands."""
    parser = ArgumentParser("fewlabel", description="Text classification where labels are scarce.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    _add_label(command("label", "Label in the browser, while a model learns what to offer next."))
    for name, summary in _WITH_OWN_FLAGS.items():
        import_module(f"fewlabel.cli.{name}").add_arguments(command(name, summary))
    _add_dataset(command("check", "Show how a file is read: rows, columns, labels and warnings."))
    run = command("run", "Compare models, fit the best, predict, and write a report.")
    _add_dataset(run)
    _add_run(run)
    run.description = f"{run.description} Without FILE, it trains on the project in --out."
    predict = command("predict", "Label the rows of a file with a trained model.")
    predict.add_argument("model", type=Path, metavar="MODEL_DIR", help="results/models/<dataset>")
    predict.add_argument("file", type=Path, metavar="FILE", help="the texts")
    predict.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".parquet, .csv, .jsonl or .xlsx"
    )
    predict.add_argument(
        "--level", choices=["document", "sentence"], help="give a row for each of these"
    )
    predict.add_argument("--keep", action="store_true", help="carry the input's columns along")
    predict.add_argument(
        "--thresholds", action="store_true", help="give labels by the model's saved thresholds"
    )
    _add_reading(predict, _OF_TEXTS)
    _add_evaluate(command("evaluate", "Score a trained model on new labelled data."))
    _add_project_commands(command)
    fetch = command("fetch", "Download encoders and data ahead, for a machine with no network.")
    fetch.description = f"{fetch.description} Without arguments, it gets the default encoders."
    fetch.add_argument("resources", nargs="*", metavar="NAME", help="a resource, such as wordnet")
    fetch.add_argument(
        "--encoder", action="append", default=[], metavar="NAME", help="a model on the hub"
    )
    fetch.add_argument("--config", type=Path, metavar="FILE", help="get all that this config needs")
    return parser


def _add_evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL_DIR", help="results/models/<dataset>")
    add("file", type=Path, metavar="FILE", help="the labelled texts")
    add("--out", type=Path, required=True, metavar="DIR", help="results go to DIR/results")
    add("--no-quotes", action="store_true", help="keep all words of the texts out of the report")
    unsuited = ("split", "time", "date_order", "site", "positive")
    _add_reading(parser, tuple(key for key in _READING if key not in unsuited))


def _add_label(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="*", metavar="FILE", help="the records; leave out to resume")
    add("--out", type=Path, required=True, metavar="DIR", help="the project's folder")
    add("--criteria", metavar="TEXT", help="screen for the records that meet these")
    add(
        "--classes", metavar="A,B|FILE", help="classify: names, or a file of names and descriptions"
    )
    add("--multi-label", action="store_true", help="a record may have several classes, or none")
    add("--questions", **_QUESTIONS)
    add("--source", metavar="NAME", help="the earlier source that FILE is a version of, or new")
    add("--database", metavar="NAME", help="the database or register that FILE is a search of")
    add("--searched", metavar="DATE", help="when it was searched")
    add(
        "--origin",
        choices=["database", "register", "other", "previous"],
        help="other is for citation searching and the like; previous, for an earlier review",
    )
    add("--update", type=_whole, metavar="N", help="the update of the review that FILE is for")
    add("--labeller", metavar="NAME", help="who decides (default: as last time, or your user name)")
    add("--encoder", metavar="NAME_OR_FOLDER", help="a sentence-transformers model, or none")
    add("--port", type=_whole, metavar="N", help="default: the first free one from 8765")
    add("--no-browser", action="store_true", help="only print the link")
    _add_reading(parser, tuple(key for key in _READING if key not in _OF_VALIDATION))


def _add_project_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    folder: dict[str, Any] = {"type": Path, "metavar": "DIR", "help": "the project's folder"}
    status = command("status", "Say how far a project is, and whether screening can stop.")
    status.add_argument("folder", **folder)
    status.add_argument("--json", action="store_true", help="print all figures as JSON")
    status.add_argument("--question", metavar="NAME", help="default: all, or in JSON the first")
    export = command("export", "Write a project's records with their decisions.")
    export.add_argument("folder", **folder)
    export.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".xlsx, .csv, .ris, .jsonl or .parquet",
    )
    add = export.add_argument
    add("--only", metavar="NAME", help="only these records, one copy each, such as: included")
    add(
        "--question", metavar="NAME", help="the question that --only, --prisma or --shares is about"
    )
    add("--table", action="store_true", help="a table of citations, for a journal")
    add("--coded", action="store_true", help="every record with a person's or the model's label")
    add("--codebook", action="store_true", help="the classes, with definitions and examples")
    add(
        "--shares", action="store_true", help="each class's share: a table, or a .svg or .png chart"
    )
    add("--by", metavar="COLUMN", help="with --shares, give them for each value of this column")
    add("--weight", metavar="COLUMN", help="with --shares, the column of survey weights")
    add("--prisma", action="store_true", help="the PRISMA diagram as .svg or .png, or as .csv")
    simulate = command("simulate", "Replay a fully labelled file, to see what fewlabel would save.")
    add = simulate.add_argument
    add("file", type=Path, metavar="FILE", help="records that all have a label")
    add("--criteria", metavar="TEXT", help="start from these, not from one record of each class")
    add(
        "--target-recall", type=float, metavar="SHARE", help="for the stopping test (default: 0.95)"
    )
    add(
        "--budget",
        type=_count,
        default=320,
        metavar="N",
        help="labels to classify with (default: 320)",
    )
    add("--encoder", metavar="NAME_OR_FOLDER", help="a sentence-transformers model")
    add("--seed", type=_whole, default=0, metavar="N", help="chooses the first records")
    _add_reading(simulate, tuple(key for key in _READING if key not in (*_OF_VALIDATION, "group")))


def _add_reading(parser: ArgumentParser, keys: tuple[str, ...]) -> None:
    group = parser.add_argument_group("column options, guessed where that is unambiguous")
    for key in keys:
        action = "append" if key in ("text", "label", "subgroup") else "store"
        group.add_argument(f"--{key.replace('_', '-')}", action=action, help=_READING[key])
    if "label" in keys:
        group.add_argument("--ignore-labels", action="store_true", help="read no column as labels")
        group.add_argument(
            "--label-map",
            **_pairs("VALUE=LABEL"),
            help="read a value as this label; with nothing after the =, as unlabelled",
        )


def _add_dataset(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="the labelled texts")
    _add_reading(parser, tuple(_READING))
    add = parser.add_argument_group("other places for labels").add_argument
    add(
        "--included",
        type=Path,
        metavar="FILE",
        help="the included records; the rest of FILE is excluded",
    )
    add("--class", dest="classes", **_pairs("LABEL=FILE"), help="the records of one class")
    add = parser.add_argument
    add("--unlabelled", **_FILES, help="unlabelled text, to learn from and to rank")
    add("--predict", **_FILES, help="a file to predict")
    add("--lexicon", **_FILES, help="a list of terms and their concepts, as a further source")
    add("--describe", **_pairs("CLASS=TEXT"), help="what a class is about")
    add(
        "--classes",
        dest="class_file",
        type=Path,
        metavar="FILE",
        help="classes and their descriptions, in two columns",
    )
    add("--name", help="the dataset's name (default: the file's)")
    add("--config", type=Path, metavar="FILE", help="a config, laid over what the flags give")


def _add_run(parser: ArgumentParser) -> None:
    parser.epilog = "Arguments after -- go to Snakemake."
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the working directory; results go to DIR/results",
    )
    add("--reviewed", **_FILES, help="a file from results/review, with labels filled in")
    add(
        "--models",
        metavar="A,B",
        help="model names, or all (default: tfidf-svm,stack,stack-encoder)",
    )
    add("--questions", **_QUESTIONS)
    add("--encoder", metavar="NAME_OR_FOLDER", help="a sentence-transformers model, or none")
    add(
        "--effort",
        choices=["quick", "normal", "thorough"],
        help="how much the encoder is fine-tuned (default: normal); quick does none",
    )
    add("--fast", action="store_true", help="save a student, which predicts without the encoder")
    add("--cores", type=_count, metavar="N", help="default: all that are free to use")
    add("--concepts", metavar="A,B", help="concept sources: clusters (default), wordnet, umls")
    add("--vectors", metavar="FILE", help="GloVe or word2vec vectors, or glove to download them")
    add(
        "--target-recall",
        type=float,
        metavar="SHARE",
        help="the recall that each label's threshold is to reach (default: 0.95)",
    )
    add(
        "--target-precision",
        type=float,
        metavar="SHARE",
        help="set the thresholds for a precision instead",
    )
    add(
        "--target-accuracy",
        type=float,
        metavar="SHARE",
        help="mark the predictions that can be accepted at this accuracy",
    )
    add("--no-quotes", action="store_true", help="keep all words of the texts out of the report")


def _pairs(form: str) -> dict[str, Any]:
    def pair(text: str) -> tuple[str, str]:
        key, sign, value = text.partition("=")
        if not (key and sign):
            raise ArgumentTypeError(f"write it as {form}")
        return key, value

    return {"type": pair, "action": "append", "default": [], "metavar": form}


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number of at least 1")
    return int(text)


def column_options(options: Namespace) -> dict[str, Any]:
    """The column options that were given, as config keys."""
    given = {key: value for key in _READING if (value := getattr(options, key, None)) is not None}
    if getattr(options, "ignore_labels", False):
        given["ignore_labels"] = True
    if pairs := getattr(options, "label_map", None):
        given["label_map"] = {value: label or None for value, label in pairs}
    return given
