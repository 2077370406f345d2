"""The transformers that run without torch: BERT, and those that differ from it in little."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Architecture:
    """What an architecture calls its layers and settings. The defaults are BERT's."""

    # The start of the names in a block, with a place for its number.
    block: str = "encoder.layer.{}."
    projections: tuple[str, ...] = tuple(
        f"attention.self.{part}" for part in ("query", "key", "value")
    )
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    widening: str = "intermediate.dense"
    narrowing: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    # The config's keys for the number of blocks, the number of heads and the activation.
    depth: str = "num_hidden_layers"
    heads: str = "num_attention_heads"
    activation: str = "hidden_act"
    token_types: bool = True
    # Whether positions are counted from the padding token's id, as in RoBERTa.
    counts_from_padding: bool = False
    # Whether attention has a bias for the distance between two tokens, as in MPNet.
    distance_bias: bool = False

    def weight_names(self, config: Mapping[str, Any]) -> Iterator[str]:
        """The names of all weights that it runs on."""
        tables = ["word", "position", *["token_type"] * self.token_types]
        yield from (f"embeddings.{table}_embeddings.weight" for table in tables)
        if self.distance_bias:
            yield DISTANCE_BIASES
        in_block = [*self.projections, self.attention_output, self.attention_norm]
        in_block += [self.widening, self.narrowing, self.output_norm]
        blocks = [self.block.format(number) for number in range(config[self.depth])]
        layers = [EMBEDDING_NORM, *(block + name for block in blocks for name in in_block)]
        yield from (f"{layer}.{part}" for layer in layers for part in ("weight", "bias"))


EMBEDDING_NORM, DISTANCE_BIASES = "embeddings.LayerNorm", "encoder.relative_attention_bias.weight"
_ROBERTA = Architecture(counts_from_padding=True)
_BY_MODEL_TYPE = {
    "bert": Architecture(),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
    "mpnet": replace(
        _ROBERTA,
        projections=tuple(f"attention.attn.{part}" for part in "qkv"),
        attention_output="attention.attn.o",
        attention_norm="attention.LayerNorm",
        token_types=False,
        distance_bias=True,
    ),
    "distilbert": Architecture(
        block="transformer.layer.{}.",
        projections=tuple(f"attention.{part}_lin" for part in "qkv"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        widening="ffn.lin1",
        narrowing="ffn.lin2",
        output_norm="output_layer_norm",
        depth="n_layers",
        heads="n_heads",
        activation="activation",
        token_types=False,
    ),
}


def known_architecture(config: Mapping[str, Any]) -> Architecture | None:
    """The architecture of a transformer's config, or None if it takes torch to run it."""
    found = _BY_MODEL_TYPE.get(config.get("model_type", ""))
    is_usual = (
        found is not None
        and {found.depth, found.heads, "max_position_embeddings"} <= config.keys()
        and config.get(found.activation) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )
    return found if is_usual else None


def width_of(config: Mapping[str, Any]) -> int:
    """The length of a token's state, in any architecture."""
    return int(next(config[key] for key in ("hidden_size", "dim", "d_model") if key in config))


def inner_block(depth: int) -> int:
    """The block, counted from 1, whose states are pooled beside those of the last."""
    return max(2 * depth // 3, 1)
