"""What a job asks a cluster for. It grows with the job's input, and doubles on each retry."""

from collections.abc import Callable
from typing import Any

Request = Callable[..., int]


def scaled(base: int, per_input_mb: float) -> Request:
    """Megabytes or minutes: `base`, and so many more for each megabyte of input."""

    def resource(wildcards: Any, input: Any, attempt: int) -> int:
        return int((base + per_input_mb * input.size_mb) * 2 ** (attempt - 1))

    return resource
