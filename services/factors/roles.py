"""What was chosen for a factor: whether it is an outcome, on which scale, and which way is better."""

import json
from typing import Literal, TypedDict

from services.core import Database
from services.core.kept import Kept

type Scale = Literal["yes_no", "figure"] | list[float]
"""A rating's is its lowest and its highest value."""

SEVERITY_SCALE: Scale = [0, 3]
SEVERITY_WORDS = ("None", "Mild", "Moderate", "Severe")


class FactorRole(TypedDict, total=False):
    """A part that is left out follows the name and the values."""

    is_outcome: bool
    scale: Scale
    higher_is_better: bool | None


class RoleStore:
    def __init__(self, db: Database) -> None:
        self._db, self._symptoms = db, Kept[dict[str, bool]](db)

    def all(self) -> dict[str, FactorRole]:
        """The owner's choices, over the defaults."""
        roles: dict[str, FactorRole] = {}
        for name, role in self._db.all("SELECT name, role FROM factor_roles ORDER BY by_owner"):
            roles[name] = roles.get(name, {}) | json.loads(role)
        return roles

    def rating_tops(self) -> dict[str, float]:
        """The highest value of each rating whose scale was chosen."""
        scales = {name: role.get("scale") for name, role in self.all().items()}
        return {name: scale[1] for name, scale in scales.items() if isinstance(scale, list)}

    def choose(self, name: str, parts: FactorRole, *, by_owner: bool = True) -> None:
        with self._db.transaction():
            old = self._db.value(
                "SELECT role FROM factor_roles WHERE name = ? AND by_owner = ?", name, by_owner
            )
            new = json.dumps(json.loads(old or "{}") | parts)
            self._db.execute(
                "INSERT INTO factor_roles VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET role = excluded.role WHERE role != excluded.role",
                *(name, by_owner, new),
            )

    def read_as_symptom(self) -> dict[str, bool]:
        """The names that the model mostly took for how the owner is: a symptom, or else something good."""
        return self._symptoms.get(None, None, self._read_as_symptom)

    def _read_as_symptom(self) -> dict[str, bool]:
        rows = self._db.all(
            """SELECT name, avg(is_symptom) >= 0.5 FROM feeling_mentions AS felt GROUP BY name
               HAVING count(*) > (SELECT count(*) FROM habit_mentions WHERE name = felt.name)"""
        )
        return {name: bool(is_symptom) for name, is_symptom in rows}
