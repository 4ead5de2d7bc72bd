"""A language model as a voter."""

from collections.abc import Sequence
from functools import partial

from linkavenger.ensemble import replies
from linkavenger.ensemble.ballots import NONE, Question, Vote
from linkavenger.ensemble.prompts import LONG_REPLY, SHORT_REPLY, Prompts, answer_schema
from linkavenger.llm.model import Failure, Model, Request
from linkavenger.llm.servers import Reply


class LlmVoter:
    """A `Voter` that answers SELECT prompts."""

    def __init__(self, model: Model, prompts: Prompts) -> None:
        self.name, self.model, self.prompts, self.form = model.name, model, prompts, prompts.settings.prompt

    def vote(self, questions: Sequence[Question]) -> list[Vote]:
        length = LONG_REPLY if self.form == "explain" else SHORT_REPLY
        requests = [
            Request(
                partial(self.prompts.select, q),
                answer_schema(range(len(q.options) + 1), self.form),
                length,
                partial(self._read, q),
            )
            for q in questions
        ]
        return [
            Vote(self.name, question, None, reason=answer.cause) if isinstance(answer, Failure) else answer
            for question, answer in zip(questions, self.model.ask(requests), strict=True)
        ]

    def _read(self, question: Question, reply: Reply) -> Vote:
        choices = {str(k): choice for k, choice in enumerate((NONE, *question.options))}
        given = str(replies.number(reply, range(len(choices))))
        # With ten options, the token "1" may be the start of "10".
        shares = replies.shares(reply, given, choices) if len(choices) <= 10 else {}
        return Vote(
            self.name,
            question,
            choices[given],
            {choices[answer]: share for answer, share in shares.items()},
            replies.confidence(reply) if self.form == "confidence" else None,
            replies.reason(reply) if self.form == "explain" else None,
            len(reply.text),
        )
