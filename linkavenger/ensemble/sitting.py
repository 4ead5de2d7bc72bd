"""Bring the votes to bear on the scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linkavenger.assignment import compete
from linkavenger.ensemble.ballots import NONE, Question, Vote, Voter
from linkavenger.ensemble.consultation import DECIDERS, EVIDENCE, JUDGE, VOTE, Consultation, query_first
from linkavenger.ensemble.planning import Agenda
from linkavenger.ensemble.reliability import ENOUGH, Reliability, measure
from linkavenger.ensemble.voting import Ruling, judged, needs_judge, tally
from linkavenger.matching.matcher import Scores
from linkavenger.settings import Settings

DISPUTED = 0.8  # the probability that the likeliest choice must reach to spare the judge


class Sitting:
    """The members' votes, and the two ways to use them."""

    def __init__(self, scores: Scores, agenda: Agenda, votes: list[Vote]) -> None:
        self.scores, self.votes, self.entity = scores, votes, query_first(scores.pairs)[0]
        self.opinions: dict[tuple[int, bool], list[Vote]] = defaultdict(list)
        for vote in votes:
            self.opinions[vote.question.entity, vote.question.expected is None].append(vote)
        rows = agenda.pairs.with_row_index().filter(pl.col("entity").is_in([e for e, _ in self.opinions]))
        keys = list(rows.select("entity", "option").iter_rows())
        self.row: dict[tuple[int, int], int] = dict(zip(keys, rows["index"], strict=True))
        self.description = agenda.pairs["description"].to_numpy()
        self.similarity = dict(zip(keys, rows["similarity"], strict=True))

    def measure(self, voter: str, votes: Sequence[Vote]) -> Reliability:
        return measure(voter, [vote for vote in votes if vote.voter == voter], self.similarity)

    def weigh(
        self, asked: list[Question], controls: list[Question], trust: list[Reliability], judge: Voter | None
    ) -> Consultation:
        """The cascade: each vote is a likelihood ratio, and the judge's is one more."""
        scores, votes = self._with_evidence(self.scores, self.votes, trust), self.votes
        disputed = [q for q in asked if self._disputed(q, scores)]
        if judge and disputed:
            # Measuring the judge is worth its calls only if there is as much for it to decide.
            tests = controls if len(disputed) >= 2 * ENOUGH else []
            each = max(ENOUGH + 2, len(disputed) // 2)
            tests = [
                q
                for absent in (False, True)
                for q in [c for c in tests if (c.expected == NONE) == absent][:each]
            ]
            rulings = self._put_to(judge, tests + disputed)
            trust = [*trust, self.measure(judge.name, rulings)]
            scores, votes = self._with_evidence(scores, rulings, trust[-1:]), votes + rulings
        heard = {v.question.entity for v in votes if v.question.expected is None and v.choice is not None}
        unheard = [q.entity for q in asked if q.options and q.entity not in heard]
        decider = np.isin(self.entity, list(heard)) * DECIDERS.index(EVIDENCE)
        return replace(
            Consultation.skipped(scores),
            decider=decider,
            failed=np.isin(self.entity, unheard),
            votes=votes,
            reliability=trust,
        )

    def count(
        self,
        asked: list[Question],
        everyone: Sequence[int],
        trust: list[Reliability],
        judge: Voter | None,
        settings: Settings,
    ) -> Consultation:
        """The paper's way: the vote alone decides, and its share stands as the probability."""
        asked, f1 = [q for q in asked if q.options], {r.voter: r.f1 for r in trust}
        rulings = {q.entity: tally(self.opinions[q.entity, True], settings.voting, f1) for q in asked}
        referred = [q for q in asked if needs_judge(rulings[q.entity], settings.voting, settings.theta)]
        judgements = self._put_to(judge, referred) if judge else []
        rulings |= {vote.question.entity: judged(vote) for vote in judgements}
        ruled, votes = np.isin(self.entity, everyone), self.votes + judgements
        probability, won = self.scores.probability * ~ruled, np.zeros(len(ruled), bool)
        for question in asked:
            for row, share, wins in self._results(question, rulings[question.entity]):
                probability[row], won[row] = share, wins
        failed = [
            v.question.entity
            for v in votes
            if v.choice is None and v.question.expected is None and rulings[v.question.entity].winner is None
        ]
        decider = np.where(
            np.isin(self.entity, [q.entity for q in referred]),
            DECIDERS.index(JUDGE),
            ruled * DECIDERS.index(VOTE),
        )
        scores = replace(
            self.scores, probability=probability, log_odds=np.where(ruled, -25, self.scores.log_odds)
        )
        return Consultation(
            scores,
            decider,
            won,
            np.isin(self.entity, failed),
            votes,
            [replace(r, weight=round(r.f1, 3)) for r in trust if settings.voting == "weighted"],
        )

    def _results(self, question: Question, ruling: Ruling) -> list[tuple[int, float, bool]]:
        results = []
        for twins in self._twins(question):
            share, wins = sum(ruling.shares.get(option, 0) for option in twins), ruling.winner in twins
            if wins or ruling.winner is None:
                results += [(row, share, wins and len(twins) == 1) for row in twins.values()]
        return results

    def _twins(self, question: Question, roughly: bool = False) -> list[Mapping[int, int]]:
        """The options with their rows, grouped where they are described alike: a choice there is chance.

        `roughly` also groups those that agree with the entity equally well in every aligned field.
        """
        groups: dict[bytes, dict[int, int]] = defaultdict(dict)
        for option in question.options:
            if (row := self.row.get((question.entity, option))) is not None:
                agreement = self.scores.agreement[:, row]
                groups[
                    (agreement if roughly and (agreement == 1).any() else self.description[row]).tobytes()
                ][option] = row
        return list(groups.values())

    def _with_evidence(self, scores: Scores, votes: Sequence[Vote], trust: Sequence[Reliability]) -> Scores:
        log_odds, by_name = scores.log_odds.astype(float), {r.voter: r for r in trust}
        for vote in votes:
            for twins in self._twins(vote.question, roughly=True) if vote.question.expected is None else ():
                chosen = sum(map(vote.share, twins))
                log_odds[list(twins.values())] += by_name[vote.voter].evidence(vote, chosen)
        return replace(scores, log_odds=log_odds, probability=compete(scores.pairs, log_odds, scores.copies))

    def _disputed(self, question: Question, scores: Scores) -> bool:
        """Whether the entity is still in doubt, and the members differ with each other or the odds."""
        chances = {o: scores.probability[row] for twins in self._twins(question) for o, row in twins.items()}
        chances[NONE] = 1 - sum(chances.values())
        likeliest = max(chances, key=chances.__getitem__)
        return bool(chances[likeliest] < DISPUTED) and any(
            v.choice != likeliest for v in self.opinions[question.entity, True]
        )

    def _put_to(self, judge: Voter, questions: Sequence[Question]) -> list[Vote]:
        return judge.vote(
            [replace(q, opinions=tuple(self.opinions[q.entity, q.expected is None])) for q in questions]
        )
