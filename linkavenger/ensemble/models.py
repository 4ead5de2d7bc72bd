"""The language models that the settings name, ready to be consulted."""

from collections.abc import Sequence

from linkavenger.cache import Cache
from linkavenger.ensemble.ballots import Question, Voter
from linkavenger.ensemble.consultation import Consultation, about_target
from linkavenger.ensemble.llm_voter import LlmVoter
from linkavenger.ensemble.local_voter import LocalVoter
from linkavenger.ensemble.panel import Panel, as_table, consult, shuffled
from linkavenger.ensemble.planning import Agenda
from linkavenger.ensemble.prompts import Prompts
from linkavenger.ensemble.refinement import listed, refine
from linkavenger.llm.fleet import Fleet
from linkavenger.llm.local import LocalModel
from linkavenger.llm.model import Model
from linkavenger.matching.matcher import Scores
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Steps
from linkavenger.settings import IN_PROCESS, Settings


class Models:
    """Checks at once that the server has every model, so that a slip costs no long work."""

    def __init__(self, settings: Settings, cache: Cache, step: Steps) -> None:
        server = Fleet(settings.llm_url, settings.llm_context, settings.llm_timeout)
        names = dict.fromkeys(filter(None, (*settings.llm, settings.judge, settings.refiner)))
        local = [name for name in names if name.startswith(IN_PROCESS)]
        self.models = {n: Model(server, n, settings, cache, step) for n in names if n not in local}
        self.local = {name: LocalModel.load(name.removeprefix(IN_PROCESS)) for name in local}
        self.settings, self.cache, self.step = settings, cache, step
        self.hosts = server.hosts if self.models else []

    def notes(self, result: Consultation) -> list[str]:
        """What the user might not expect of the calls."""
        notes = [
            f"Calls to {name} that got no answer: {len(model.failures):,} ({model.failures[0].cause}). "
            "A rerun asks only those."
            for name, model in self.models.items()
            if model.failures
        ]
        idle = "No model was asked: the budget allows no question, or nothing is in doubt. See --llm-budget."
        return notes if result.votes else [*notes, idle]

    def consult(self, profiles: Profiles, scores: Scores) -> Consultation:
        """Ask the models about the scored pairs, one model after another."""
        settings, sides = self.settings, (profiles.source, profiles.target)
        sides = sides[::-1] if about_target(scores.pairs) else sides
        names, pairs = [side.entities["iri"] for side in sides], as_table(scores, sides[1].vectors)
        agenda, prompts = Agenda(pairs, listed(pairs, settings)), Prompts(*sides, settings)
        refiner = self.models.get(settings.refiner or settings.llm[0])

        def prepare(asked: Sequence[Question], controls: Sequence[Question]) -> list[Question]:
            self.step.tell(
                f"Asking {', '.join(self.hosts) or 'the models'} about {len(asked):,} entities, "
                f"with {len(controls):,} control questions."
            )
            # Two examples of each kind, so that no entity is ever its own example.
            prompts.examples = [
                shuffled(example, names) for example in agenda.controls(4 * settings.few_shot)
            ]
            prompts.load([*asked, *controls, *prompts.examples], refiner)
            return refine(asked, refiner, prompts) if refiner else list(asked)

        members = [self._voter(name, prompts) for name in settings.llm]
        judge = self._voter(settings.judge, prompts) if settings.judge else None
        return consult(scores, agenda, Panel(members, judge, prepare), settings, names)

    def _voter(self, name: str, prompts: Prompts) -> Voter:
        if name in self.local:
            return LocalVoter(name, self.local[name], prompts, self.cache, self.step)
        return LlmVoter(self.models[name], prompts)
