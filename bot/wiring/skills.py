"""Skills, dev ticks and the local model server."""

from collections.abc import Mapping
from functools import cached_property

from assistant.gate import Gate
from assistant.skills import Skills
from bot.wiring.core import Core


class SkillsWiring(Core):
    @cached_property
    def skills(self) -> Skills:
        return Skills(lambda: self.gate, self._switches)

    @cached_property
    def gate(self) -> Gate:
        gate = super().gate
        gate.switched_on = self.skills.are_on
        return gate

    def _switches(self) -> Mapping[str, bool]:
        personas = getattr(self, "personas", None)
        return personas.current().skills if personas else {}
