"""Write down a computation for ONNX Runtime, one operator at a time, and start it."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

# Its builds report their use to Microsoft, unless this is set before they are loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime

from fewlabel.text.encoders import onnx_format

Session: TypeAlias = onnxruntime.InferenceSession
# ONNX Runtime's own operators, which are not in the standard.
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_OPERATOR_SETS = {"": 18, _RUNTIME_DOMAIN: 1}


class Graph:
    """Operators and their constants. A value is known by the name that `add` gives."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._tensors: list[bytes] = []
        self._matrices: dict[str, np.ndarray] = {}

    def add(self, operator: str, *inputs: Any, **attributes: float) -> str:
        """Apply an operator to named values and to arrays, and give the result's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        result = f"value{len(self._nodes)}"
        self._nodes.append(onnx_format.node(operator, domain, names, result, attributes))
        return result

    def _constant(self, value: Any) -> str:
        name, array = f"constant{len(self._tensors)}", np.asarray(value)
        if is_matrix := array.ndim == 2:
            self._matrices[name] = np.ascontiguousarray(array)
        self._tensors.append(onnx_format.tensor(name, array, external=is_matrix))
        return name

    def start(
        self, inputs: Sequence[str], outputs: Sequence[str], optimise: bool = True
    ) -> Session:
        """A session that computes `outputs` from float32 `inputs`.

        Without `optimise` it starts sooner and takes less memory, which suits a single use.
        """
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors
        # As in the other libraries. With 0, it takes a thread for each core.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdigit() else 0
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # It would plan the memory anew for each length of text.
        options.enable_mem_pattern = False
        if not optimise:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        # Matrices are handed over apart, which saves two copies and the format's limit of 2 GB.
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self._matrices.values()))
        options.add_external_initializers(list(self._matrices), values)
        model = onnx_format.model(
            self._nodes, self._tensors, inputs, dict.fromkeys(outputs), _OPERATOR_SETS
        )
        return Session(model, options, providers=["CPUExecutionProvider"])
