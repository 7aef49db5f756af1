"""Chooses the skill that fits a message."""

import re
import unicodedata

from .values import Skill

# Thai, Lao, Burmese, Khmer, Japanese and Chinese need no spaces, so any that are typed are ignored.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_OPTIONAL_SPACE = re.compile(f"(?<={_UNSPACED})[ \u200b]+(?={_UNSPACED})")


class Skills:
    def __init__(self) -> None:
        self._by_name: dict[str, Skill] = {}

    def register(self, skill: Skill) -> None:
        """Add a skill, replacing any of the same name."""
        self._by_name[skill.name] = skill

    def match(self, message: str) -> Skill | None:
        """The first skill with a keyword that the message contains, ignoring case and width."""
        text = _comparable(message)
        for skill in self._by_name.values():
            if any(keyword and _comparable(keyword) in text for keyword in skill.keywords):
                return skill
        return None

    def get_all(self) -> list[Skill]:
        return list(self._by_name.values())


def plain_width(text: str) -> str:
    """Turn the full-width letters and spaces of East Asian keyboards into plain ones."""
    return unicodedata.normalize("NFKC", text)


def _comparable(text: str) -> str:
    return _OPTIONAL_SPACE.sub("", plain_width(text.casefold()))
