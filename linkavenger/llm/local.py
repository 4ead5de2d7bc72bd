"""A chat model in this process, whose answer is read from a forward pass and never generated."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Prefix

from linkavenger.cache import key_of
from linkavenger.errors import ModelError
from linkavenger.extras import has_bfloat16, loading, require

RECIPE = "training.json"  # in a folder that `finetune` wrote
PADDING = 16  # tokens: a CPU compiles and keeps kernels for each length that it meets
Tokens = tuple[int, ...]


def load_weights(name: str, dtype: str | None = None, device: str | None = None) -> Any:
    """A causal language model, on a GPU if there is one."""
    import torch
    from transformers import AutoModelForCausalLM

    with loading(name):
        return AutoModelForCausalLM.from_pretrained(
            name,
            dtype=dtype or ("bfloat16" if has_bfloat16() else "float32"),
            device_map=device or ("cuda" if torch.cuda.is_available() else "cpu"),
        )


class Chat:
    """Turns prompts and answers into a model's tokens, the same for training and for voting."""

    def __init__(self, name: str) -> None:
        from transformers import AutoConfig, AutoTokenizer

        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            config = AutoConfig.from_pretrained(name).get_text_config()
        self.name, self.context = name, int(getattr(config, "max_position_embeddings", 2**31))
        if not self.tokenizer.chat_template:
            raise ModelError(f"The model {name} has no chat template. Choose its instruction-tuned version.")

    def framed(self, prompt: str) -> str:
        """The prompt as a user's turn, up to where the answer starts."""
        turn = [{"role": "user", "content": prompt}]
        return str(
            self.tokenizer.apply_chat_template(
                turn, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )

    def prompt(self, text: str) -> Tokens:
        return self._tokens(self.framed(text))

    def answer(self, number: int) -> Tokens:
        return (*self._tokens(f"[{number}]"), self.tokenizer.eos_token_id)

    def _tokens(self, text: str) -> Tokens:
        return tuple(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])


class LocalModel:
    """Weights with their tokenizer."""

    def __init__(self, weights: Any, chat: Chat, recipe: dict[str, Any] | None = None) -> None:
        self.weights, self.chat, self.recipe = weights, chat, recipe or {}

    @classmethod
    def load(cls, name: str) -> LocalModel:
        """A folder that `finetune` wrote, or any chat model by its folder or hub name."""
        require("train", "An hf: model")
        if not (Path(name) / RECIPE).exists():
            chat = Chat(name)
            return cls(load_weights(name), chat)
        from peft import PeftModel

        recipe = json.loads((Path(name) / RECIPE).read_bytes())
        if "after" not in recipe:
            raise ModelError(f"The training in {name} is unfinished. Run the same finetune again.")
        weights = load_weights(recipe["base_model"])
        with loading(name):
            return cls(PeftModel.from_pretrained(weights, name), Chat(recipe["base_model"]), recipe)

    def identity(self) -> str:
        """A name may come to mean other weights, so a cache knows a model by some of them."""
        return key_of([weights.flatten()[:8].tolist() for weights in self.weights.parameters()])

    def shares(self, prompts: Sequence[str], options: Sequence[int]) -> list[list[float]]:
        """For each prompt, the probability of each answer from `[0]` to its number of options."""
        import torch

        answers = [self._telling(count) for count in options]
        # All answers start alike, so one row a prompt is enough, unless some have two digits.
        starts = [{answer[:-1] for answer in group} for group in answers]
        rows = [
            (k, start)
            for k, group in enumerate(starts)
            for start in sorted(group)
            if not any(other != start and other[: len(start)] == start for other in group)
        ]
        batch = self.chat.tokenizer.pad(
            {"input_ids": [[*self.chat.prompt(prompts[k]), *start] for k, start in rows]},
            padding_side="left",
            pad_to_multiple_of=PADDING,
            return_tensors="pt",
        ).to(self.weights.device)
        with torch.inference_mode():
            logits = self.weights.eval()(
                **batch,
                position_ids=(batch["attention_mask"].cumsum(1) - 1).clamp(min=0),
                logits_to_keep=1 + max(len(start) for _, start in rows),
                use_cache=False,
            ).logits
        following = {
            (k, start[:length]): row[length - len(start) - 1]
            for (k, start), row in zip(rows, logits.float().log_softmax(-1).cpu(), strict=True)
            for length in range(len(start) + 1)
        }
        return [
            torch.stack([sum(following[k, a[:n]][a[n]] for n in range(len(a))) for a in group])
            .softmax(0)
            .tolist()
            for k, group in enumerate(answers)
        ]

    def _telling(self, options: int) -> list[Tokens]:
        """Each answer, as far as it takes to tell it from the others."""
        answers = [self.chat.answer(number) for number in range(options + 1)]
        return [a[: 1 + max(Prefix.similarity(a, b) for b in answers if b != a)] for a in answers]
