"""Read a model's reply, whether it is constrained JSON or free text."""

import math
import re
from collections import defaultdict
from collections.abc import Collection

from linkavenger.ensemble.ballots import CONFIDENCE
from linkavenger.llm.servers import Reply

# From the plainest statement of an answer to the vaguest. The first kind that occurs decides.
ANSWERS = (
    r"^\W*(\d+)\W*$",
    r'"answer"\s*:\s*"?\[?\s*(\d+)\s*(?:\]|"?\s*[,}\n])',
    r"(?i)answer(?: is)?\W{1,6}(\d+)\s*\]",
    r"(?m)^\W*\[(\d+)\]\W*$",
)
DENIAL = (
    r"(?i)\b(none|neither|different|no match|not (the same|match))"  # a number merely mentioned is no answer
)
REASON = r'(?s)"(?:reason|explanation)"\s*:\s*"((?:[^"\\]|\\.)*)'
REASON_LIMIT = 500
FRAMING = (
    r"\s|```(json)?|<think>\s*</think>"  # a server may take these out of the text, and leave their tokens
)
HEARD = 0.2  # the probability that the allowed answers must hold together for their shares to mean much


def text_of(reply: Reply) -> str:
    """The reply less any thinking aloud. An empty one is an error."""
    # Some chat templates open the tag themselves, so that the reply only closes it.
    text = re.sub(r"(?s)<think>.*?(</think>|$)", "", reply.text).rpartition("</think>")[2].strip()
    if not text:
        raise ValueError("the reply is empty")
    return text.encode(errors="replace").decode()


def number(reply: Reply, allowed: range) -> int:
    """The one number that the reply gives as its answer."""
    text = text_of(reply)
    named = next((found for pattern in ANSWERS if (found := set(map(int, re.findall(pattern, text))))), set())
    if not named and not re.search(DENIAL, text):
        named = set(map(int, re.findall(r"\[\s*(\d+)\s*\]", text)))
    if len(named) != 1:
        raise ValueError("the reply gives several answers" if named else "the reply gives no answer")
    if (answer := named.pop()) not in allowed:
        raise ValueError("the answer is out of range")
    return answer


def yes(reply: Reply) -> float:
    """The probability of yes: above a half exactly if the reply says yes."""
    said = re.search(r"\b(yes|no)\b", text_of(reply).lower())
    if not said:
        raise ValueError("the reply says neither yes nor no")
    share = shares(reply, said[1], ("yes", "no")).get("yes", float(said[1] == "yes"))
    return max(share, 0.501) if said[1] == "yes" else min(share, 0.499)


def shares(reply: Reply, given: str, allowed: Collection[str]) -> dict[str, float]:
    """The probability of each allowed answer at the token that gave one, or nothing if unknown."""

    def bare(token: str) -> str:
        return token.strip(' \n["]').lower()

    place = next((k for k, (token, _) in enumerate(reply.tokens) if bare(token) in allowed), None)
    if place is None or not _starts_answer(reply, place):
        return {}
    token, alternatives = reply.tokens[place]
    found: dict[str, float] = defaultdict(float)
    for alternative, log_probability in alternatives.items():
        if bare(alternative) in allowed:
            found[bare(alternative)] += math.exp(log_probability)
    mass = sum(found.values())
    return {answer: p / mass for answer, p in found.items()} if bare(token) == given and mass >= HEARD else {}


def _starts_answer(reply: Reply, last: int) -> bool:
    """Whether the tokens up to this one are the answer's. Servers give those of the thinking too."""
    start = "".join(token for token, _ in reply.tokens[: last + 1])
    return re.sub(FRAMING, "", text_of(reply)).startswith(re.sub(FRAMING, "", start))


def reason(reply: Reply) -> str:
    """The explanation, or else all that the reply says."""
    text = text_of(reply)
    stated = re.search(REASON, text)
    return " ".join((stated[1].replace("\\n", " ").replace("\\", "") if stated else text).split())[
        :REASON_LIMIT
    ]


def confidence(reply: Reply) -> str:
    """The level of confidence that the reply states."""
    stated = re.search(r"\b(moderately[- ]certain|uncertain|certain)\b", text_of(reply).lower())
    level = stated[1].replace(" ", "-").capitalize() if stated else ""
    if level not in CONFIDENCE:
        raise ValueError("the reply states no confidence")
    return level
