"""The server's routes. No text of a request is logged, or written anywhere."""

import asyncio
import logging
import traceback
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fewlabel.core.errors import InputError
from fewlabel.core.labels import label_lists
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.model import Doubts, Model
from fewlabel.text.encoders.cache import only_in_memory
from fewlabel.web.serving.messages import (
    MAX_BODY_BYTES,
    MAX_TEXTS,
    Health,
    PredictRequest,
    PredictResponse,
    Problem,
    TextPrediction,
    openapi,
)

log = logging.getLogger("fewlabel")
_ADVICE = f'Send JSON in UTF-8, such as {{"texts": ["A text"]}}, with at most {MAX_TEXTS} texts.'


def build_server(model: Model, host_names: Sequence[str]) -> Starlette:
    """The server of a model. It answers requests whose Host is among `host_names`, or `*`."""
    # Requests wait their turn, which bounds the memory. Health is answered meanwhile.
    turn = asyncio.Lock()

    async def predict(request: Request) -> Response:
        try:
            asked = PredictRequest.model_validate_json(await request.body())
        except ValidationError as error:
            return _json(Problem(error=_what_is_wrong(error)), 400)
        except ClientDisconnect:
            return Response(status_code=400)
        try:
            async with turn:
                return _json(await run_in_threadpool(answer, model, asked))
        except InputError as error:
            return _json(Problem(error=str(error)), 400)
        except Exception as error:  # its message could quote a text, so only its place is logged
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A prediction failed with %s at:\n%s", type(error).__name__, frames)
            return _json(Problem(error="The prediction failed. See the server's log."), 500)

    async def health(request: Request) -> Response:
        return _json(Health(model=model.name, classes=model.classes_))

    async def description(request: Request) -> Response:
        return JSONResponse(openapi())

    return Starlette(
        routes=[
            Route("/predict", predict, methods=["POST"]),
            Route("/health", health),
            Route("/openapi.json", description),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=host_names)],
        max_body_size=MAX_BODY_BYTES,
    )


def answer(model: Model, asked: PredictRequest) -> PredictResponse:
    """What `fewlabel predict` would write for these texts."""
    model.points("document", asked.thresholds)
    predictions, doubts = list[TextPrediction](), Doubts(model)
    with only_in_memory():
        for corpus in model.corpora(asked.texts):
            found = model.classify(corpus, "document", asked.thresholds)
            rows = zip(
                label_lists(found.labels, model.classes_),
                found.probabilities.tolist(),
                find_evidence(model.classifiers["document"], corpus, found),
                doubts.add(corpus, "document"),
                strict=True,
            )
            predictions += [
                TextPrediction(
                    labels=labels,
                    probabilities=dict(zip(model.classes_, probabilities, strict=True)),
                    evidence=evidence,
                    flag=flag,
                )
                for labels, probabilities, evidence, flag in rows
            ]
    return PredictResponse(predictions=predictions, warnings=doubts.notes())


def _what_is_wrong(error: ValidationError) -> str:
    first = error.errors()[0]
    # An unknown key could be a text that was sent in the wrong place.
    place = "" if first["type"] == "extra_forbidden" else ".".join(map(str, first["loc"]))
    return f"{place or 'The body'}: {first['msg']}. {_ADVICE}"


def _json(message: BaseModel, status: int = 200) -> Response:
    return Response(message.model_dump_json(), status, media_type="application/json")
