"""Runs the encoder."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray


class Encoder:
    """One unpadded text per call: int8 scales are taken from the whole input, so batch-mates would change a result."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def __call__(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """A row for each piece."""
        return self._session.run(None, {"ids": ids[None]})[0][0]
