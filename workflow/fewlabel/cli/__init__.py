"""The `fewlabel` command. A subcommand imports the library only when it runs."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from fewlabel.cli.options import build_parser
from fewlabel.core.errors import InputError
from fewlabel.pipeline.job import DISK_FULL


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0, with 2 for bad input, or with 1 for any other failure."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    given = list(sys.argv[1:] if arguments is None else arguments)
    end = given.index("--") if given[:1] == ["run"] and "--" in given else len(given)
    options = build_parser().parse_args(given[:end])
    options.snakemake = given[end + 1 :]
    try:
        status: int = import_module(f"fewlabel.cli.{options.command}").main(options)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:  # as where only a model's own packages are installed
        fix = "Install fewlabel with all its dependencies."
        print(f"error: this command needs the package {error.name}. {fix}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as in `fewlabel check FILE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(f"error: {DISK_FULL if error.errno == errno.ENOSPC else error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 1
    return status
