"""What a server said when it refused, in one line."""

import json
import re
from contextlib import suppress
from html import unescape


def reason_in(body: str, content_type: str) -> str:
    """The telling part of an error's body.

    >>> reason_in('{"query": "SELECT", "exception": "Operation timed out."}', "application/json")
    'Operation timed out.'
    """
    body = body[: 2**20]
    with suppress(ValueError, AttributeError, RecursionError):
        said = json.loads(body)
        body = str(
            next((said[key] for key in ("exception", "message", "error", "detail") if said.get(key)), body)
        )
    if "html" in content_type:
        body = unescape(re.sub(r"(?is)<(head|script|style)\b.{0,50000}?</\1>|<[^<>]*>", " ", body[: 2**16]))
    # A Java server repeats the query first, and names the root cause last.
    causes = re.findall(r"(?m)^(?:Caused by: )?((?:[a-z0-9]+\.)+\w*(?:Exception|Error)\b.*)", body)
    body = re.sub(r"\b(?:[a-z0-9]+\.)+(?=[A-Z])", "", causes[-1]) if causes else body
    return "".join(filter(str.isprintable, " ".join(body.split())))
