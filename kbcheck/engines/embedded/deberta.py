"""Runs a DeBERTa-v3 classifier from its published weights, in NumPy.

CTranslate2 lacks this architecture's disentangled attention, and torch is too large a dependency.
The design is that of He et al., "DeBERTa: Decoding-enhanced BERT with Disentangled Attention" (ICLR 2021).
"""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Matrix = NDArray[np.float32]


class Deberta:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "deberta-v2" or not config.get("share_att_key"):
            raise ValueError("config.json does not describe a DeBERTa-v3 model")
        self.longest: int = config["max_position_embeddings"]
        self._heads, self._buckets = config["num_attention_heads"], config["position_buckets"]
        self._epsilon = config["layer_norm_eps"]
        self._layers = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        stored = {name.removeprefix("deberta."): one for name, one in load_file(folder / "model.safetensors").items()}
        # The vocabulary is half of the weights, and a text needs few of its rows, so it stays in half precision.
        self._words = stored.pop("embeddings.word_embeddings.weight")
        self._weights: dict[str, Matrix] = {name: stored.pop(name).astype(np.float32) for name in list(stored)}
        distances = self._norm("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"])
        self._distances = {
            name: self._by_head(_linear(self._weights, name, distances))
            for layer in self._layers
            for name in (f"{layer}.attention.self.query_proj", f"{layer}.attention.self.key_proj")
        }

    def classify(self, texts: Sequence[Sequence[int]], adapter: Mapping[str, Matrix]) -> Matrix:
        """The probability of each label for each text of token ids. Texts are laid end to end, so none is padded.

        An `adapter` holds a classifier of its own, and for some weights two thin matrices whose product is added.
        """
        weights = {**self._weights, **adapter}

        def output(name: str, rows: Matrix, residual: Matrix) -> Matrix:
            return self._norm(f"{name}.LayerNorm", _linear(weights, f"{name}.dense", rows) + residual)

        spans = [slice(*ends) for ends in pairwise([0, *accumulate(map(len, texts))])]
        states = self._norm("embeddings.LayerNorm", self._words[np.concatenate(texts)].astype(np.float32))
        for layer in self._layers:
            own = f"{layer}.attention.self"
            parts = [self._by_head(_linear(weights, f"{own}.{one}_proj", states)) for one in ("query", "key", "value")]
            attended = np.concatenate([self._attend(own, *(part[:, span] for part in parts)) for span in spans])
            if layer == self._layers[-1]:  # The classifier reads only each text's first token.
                firsts = [span.start for span in spans]
                states, attended = states[firsts], attended[firsts]
            states = output(f"{layer}.attention.output", attended, states)
            states = output(f"{layer}.output", _gelu(_linear(weights, f"{layer}.intermediate.dense", states)), states)
        return _softmax(_linear(weights, "classifier", _gelu(_linear(weights, "pooler.dense", states))))

    def _attend(self, name: str, queries: Matrix, keys: Matrix, values: Matrix) -> Matrix:
        """Each token attends by content, and by its distance from the other token in both directions."""
        length = queries.shape[1]
        tokens = np.arange(length)
        buckets = self._bucket(tokens[:, None] - tokens)
        used = slice(buckets.min(), buckets.max() + 1)
        buckets -= used.start
        to_distance = queries @ self._distances[f"{name}.key_proj"][:, used].mT
        from_distance = keys @ self._distances[f"{name}.query_proj"][:, used].mT
        scores = queries @ keys.mT + to_distance[:, tokens[:, None], buckets] + from_distance[:, tokens, buckets]
        scores /= np.float32(np.sqrt(3 * queries.shape[2]))
        attended: Matrix = (_softmax(scores) @ values).swapaxes(0, 1).reshape(length, -1)
        return attended

    def _bucket(self, distance: NDArray[np.int64]) -> NDArray[np.int64]:
        """Near distances have a row each in the table of distances, and far ones share rows on a log scale."""
        near = self._buckets // 2
        scale = np.log(np.maximum(abs(distance), near) / near) / np.log((self.longest - 1) / near)
        far = np.sign(distance) * (np.ceil(scale * (near - 1)).astype(np.int64) + near)
        rows: NDArray[np.int64] = np.where(abs(distance) <= near, distance, far) + self._buckets
        return rows.clip(0, 2 * self._buckets - 1)

    def _by_head(self, rows: Matrix) -> Matrix:
        return np.ascontiguousarray(rows.reshape(len(rows), self._heads, -1).swapaxes(0, 1))

    def _norm(self, name: str, rows: Matrix) -> Matrix:
        centred = rows - rows.mean(-1, keepdims=True)
        scaled: Matrix = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _linear(weights: Mapping[str, Matrix], name: str, rows: Matrix) -> Matrix:
    product = rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
    if f"{name}.down" in weights:
        product += rows @ weights[f"{name}.down"].T @ weights[f"{name}.up"].T
    return product


def _gelu(rows: Matrix) -> Matrix:
    """The usual approximation by tanh, since NumPy has no error function."""
    gated: Matrix = 0.5 * rows * (1 + np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows)))
    return gated


def _softmax(scores: Matrix) -> Matrix:
    weights: Matrix = np.exp(scores - scores.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    return weights
