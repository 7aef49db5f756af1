"""Where the user's own settings and state live, outside any repository."""

import os
from pathlib import Path


def insight_home() -> Path:
    """`INSIGHT_HOME`, or the platform's user data folder. It may not exist yet."""
    if chosen := os.environ.get("INSIGHT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("agentteam-insight", appauthor=False)
