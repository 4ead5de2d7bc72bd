"""Turn text into vectors with a sentence-transformers model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linkavenger.arrays import Floats
from linkavenger.cache import Cache, key_of
from linkavenger.errors import ModelError
from linkavenger.parallel import shards
from linkavenger.progress import Advance

CHUNK = 512  # texts embedded between two saves to the cache


class Embedder:
    """A model from the Hugging Face hub or from a folder. It runs on a GPU if there is one."""

    def __init__(self, name: str) -> None:
        try:
            import faiss  # noqa: F401
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar
        except ImportError as error:
            raise ModelError(
                f"An embedder needs the extra `embed`, and {error.name} is missing. "
                "In linkavenger's folder, run: pip install '.[embed]'"
            ) from error
        disable_progress_bar()
        try:
            self.model = SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load the embedder {name}: {str(error).strip().splitlines()[0]} "
                "Give a model's name on the Hugging Face hub, or its folder."
            ) from error
        # A name may come to mean other weights, so the cache knows a model by some of them too.
        sample = [weights.flatten()[:8].tolist() for weights in self.model.parameters()]
        self.identity = key_of(Path(name).name, sample)

    def __call__(self, texts: Sequence[str], cache: Cache, advance: Advance) -> Floats:
        """A vector of length one for each text. Each distinct text is embedded once, ever."""
        keys = {text: key_of(self.identity, text) for text in texts}
        known = {text: vector for text, key in keys.items() if (vector := cache.get(key))}
        # Texts of like length need no padding.
        missing = sorted(keys.keys() - known, key=lambda text: (len(text), text))
        for chunk in shards(len(missing), CHUNK) if missing else ():
            vectors = self.model.encode(missing[chunk], batch_size=64, normalize_embeddings=True)
            fresh = {
                text: vector.astype(np.float16).tobytes()
                for text, vector in zip(missing[chunk], vectors, strict=True)
            }
            cache.update({keys[text]: vector for text, vector in fresh.items()})
            known |= fresh
            advance(min(chunk.stop / len(missing), 1))
        return (
            np.frombuffer(b"".join(known[text] for text in texts), np.float16)
            .reshape(len(texts), -1)
            .astype(np.float32)
        )
