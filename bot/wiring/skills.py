"""Skills, dev ticks and the local model server."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from pydantic import SecretStr

from assistant.gate import Gate
from assistant.models.providers import Endpoint
from assistant.runner import TurnRunner
from assistant.skills import Skills
from assistant.tools.skills.own import OwnSkills
from bot.checks import Check
from bot.wiring.core import Core
from services.companion.persona import Personas
from services.garden.plants import Garden
from services.local_model.server import LOADING_SECONDS, LlamaServer
from services.skills.drafts import SkillDrafts


def _switches(*, personas: Personas) -> Mapping[str, bool]:
    return personas.current().skills


class SkillsWiring(Core):
    @cached_property
    def skills(self) -> Skills:
        return Skills(lambda: self.gate, lambda: self.provider.call(_switches))

    @cached_property
    def gate(self) -> Gate:
        gate = super().gate
        gate.switched_on = self.skills.are_on
        return gate

    @cached_property
    def own_skills(self) -> OwnSkills:
        folder = self.settings.dayward_home / "skills"
        return OwnSkills(folder, self.gate, self.provider, self.db, self.outages)

    @cached_property
    def skill_drafts(self) -> SkillDrafts:
        return SkillDrafts(self.own_skills.folder, self.settings.lock_path("skill-drafts"))

    @cached_property
    def garden(self) -> Garden:
        return Garden(self.db, self.clock)

    @cached_property
    def llama_server(self) -> LlamaServer:
        return LlamaServer(self.settings)

    @cached_property
    def runner(self) -> TurnRunner:
        runner = super().runner
        runner.start_local = self._start_local
        return runner

    async def _start_local(self, endpoint: Endpoint) -> Endpoint:
        address = await self.llama_server.ready()
        return replace(endpoint, base_url=address.url, key=SecretStr(address.key))

    async def recover(self) -> None:
        await self.own_skills.refresh()  # an action of one of them may have to be finished
        await super().recover()

    def checks(self) -> Iterator[Check]:
        # First, so that the time which a large model takes to load does not count against its answer.
        if self.settings.llm_gguf:
            yield Check("Local model", self._check_local_model, LOADING_SECONDS + 10)
        yield from super().checks()
        if self.own_skills.files():
            yield Check("Your skills", self.own_skills.check)

    async def _check_local_model(self) -> str:
        await self.llama_server.ready()
        return f"llama-server has loaded {self.settings.llm_gguf}"
