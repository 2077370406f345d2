"""What the server takes and gives, and the OpenAPI description that follows from it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

MAX_BODY_BYTES, MAX_TEXTS = 2_000_000, 1000


class PredictRequest(BaseModel):
    """The texts to classify, each a whole document."""

    model_config = ConfigDict(extra="forbid", strict=True)

    texts: Annotated[list[str], Field(max_length=MAX_TEXTS, fail_fast=True)]
    thresholds: bool = Field(False, description="Give each label whose saved threshold is reached.")


class TextPrediction(BaseModel):
    """What the model says of one text."""

    labels: list[str]
    probabilities: dict[str, float] = Field(description="From 0 to 1, for every class.")
    evidence: list[str] = Field(description="The words, concepts and sentence behind the labels.")
    flag: Literal["no text", "unknown words"] | None = Field(description="Why it is a guess.")


class PredictResponse(BaseModel):
    """A prediction for each text, in their order."""

    predictions: list[TextPrediction]
    warnings: list[str] = Field(description="Such as that the texts are unlike the training text.")


class Health(BaseModel):
    """The server is ready, with this model."""

    status: Literal["ok"] = "ok"
    model: str
    classes: list[str]


class Problem(BaseModel):
    """What is wrong with a request. It quotes none of the texts."""

    error: str


def openapi() -> dict[str, Any]:
    """The description of the routes."""
    messages = (PredictRequest, PredictResponse, Health, Problem)
    references, schemas = models_json_schema(
        [(message, "validation") for message in messages],
        ref_template="#/components/schemas/{model}",
    )

    def body(message: type[BaseModel]) -> dict[str, Any]:
        schema = references[message, "validation"]
        return {"description": message.__doc__, "content": {"application/json": {"schema": schema}}}

    too_large = {"description": f"The body has over {MAX_BODY_BYTES:,} bytes."}
    predict = {
        "operationId": "predict",
        "requestBody": body(PredictRequest) | {"required": True},
        "responses": {"200": body(PredictResponse), "400": body(Problem), "413": too_large},
    }
    health = {"operationId": "health", "responses": {"200": body(Health)}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "A fewlabel model", "version": "1"},
        "paths": {"/predict": {"post": predict}, "/health": {"get": health}},
        "components": {"schemas": schemas["$defs"]},
    }
