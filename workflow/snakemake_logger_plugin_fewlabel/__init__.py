"""`snakemake --logger fewlabel`: a run's progress and Snakemake's errors, as lines for the user."""

import sys
from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_LOCKED = (
    "a Snakemake that fewlabel did not start has locked this folder. If it has ended, run again "
    "with `-- --unlock`."
)


class LogHandler(LogHandlerBase):
    """Writes beside Snakemake's usual log, in the form in which jobs write."""

    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True
    _tenths_shown = 0

    def emit(self, record: LogRecord) -> None:
        # Not above: Snakemake imports all plugins before a Snakefile can choose its library.
        from fewlabel.pipeline.job import FAILURE, PROGRESS

        event = vars(record)
        if event.get("event") == LogEvent.PROGRESS:
            if (tenths := 10 * event["done"] // event["total"]) > self._tenths_shown:
                self._tenths_shown = tenths
                _say(f"{PROGRESS}[{'#' * tenths:<10}] {event['done']} of {event['total']} steps")
        elif event.get("exception") == "LockException":
            _say(FAILURE + _LOCKED)


def _say(line: str) -> None:
    # In one write, since Snakemake's own handler writes from another thread.
    sys.stderr.write(line + "\n")
