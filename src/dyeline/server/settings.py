"""Every setting is a flag, a DYELINE_* variable and a key in dyeline.toml, in that order of precedence."""

import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from dyeline.model.digests import key_of
from dyeline.model.errors import BadInputError
from dyeline.model.names import normal_namespace

_FILE = "dyeline.toml"
_MOST_DAYS = 36_500


class Settings(BaseSettings):
    # A secret that was read from a file often ends in a line break.
    model_config = SettingsConfigDict(
        env_prefix="DYELINE_", env_ignore_empty=True, frozen=True, str_strip_whitespace=True
    )

    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("dyeline"))
    db: str | None = Field(None, repr=False)
    url: str | None = None
    token: str | None = Field(None, repr=False)
    admin_token: str | None = Field(None, repr=False)
    secret_key: str | None = Field(None, repr=False, min_length=16)
    private_days: float = Field(30, ge=0, le=_MOST_DAYS)
    event_days: float | None = Field(None, ge=0, le=_MOST_DAYS)
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8420, ge=0, le=65_535)
    workers: int = Field(1, ge=1, le=256)
    public_url: str | None = None
    session_hours: float = Field(12, gt=0, le=24 * 366)

    @property
    def database_digest(self) -> str | None:
        """Tells one database from another, and leaves out the password."""
        return self.db and key_of(normal_namespace(self.db))

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _from_file())


def load_settings(**flags: Any) -> Settings:
    """A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            hint = f"the settings are {', '.join(Settings.model_fields)}"
            raise BadInputError(f"{_FILE} has an unknown key {name!r}", hint=hint) from None
        raise BadInputError(f"the setting {name} is wrong: {problem['msg'].lower()}") from None


def _from_file() -> dict[str, Any]:
    places = Path(_FILE), platformdirs.user_config_path("dyeline") / _FILE
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        return {}
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        values = {key.replace("-", "_"): value for key, value in tomllib.loads(text).items()}
    except (OSError, ValueError) as error:
        raise BadInputError(f"cannot read {path}: {error}") from None
    if isinstance(values.get("data"), str):
        values["data"] = path.parent / Path(values["data"]).expanduser()
    return values
