"""Chooses the skill that fits a message."""

from .values import Skill, folded


class Skills:
    def __init__(self) -> None:
        self._by_name: dict[str, Skill] = {}

    def register(self, skill: Skill) -> None:
        """It takes the place of any skill of the same name."""
        self._by_name[skill.name] = skill

    def match(self, message: str) -> Skill | None:
        """The first skill with a keyword that the message contains, ignoring case."""
        text = folded(message)
        for skill in self._by_name.values():
            if any(keyword and folded(keyword) in text for keyword in skill.keywords):
                return skill
        return None

    def get_all(self) -> list[Skill]:
        return list(self._by_name.values())
