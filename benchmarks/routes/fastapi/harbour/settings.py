from functools import lru_cache

VERSION = "v3"


class Settings:
    api: str = f"/api/{VERSION}"


@lru_cache
def get_settings() -> Settings:
    return Settings()
