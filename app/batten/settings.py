"""Settings. Each is a flag of `batten serve` or a BATTEN_* variable, and the flag wins."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BATTEN_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data_dir: Path = Field(default_factory=lambda: user_data_path("batten", appauthor=False))
    no_browser: bool = False
    max_upload_bytes: int = Field(10**9, gt=0)
    cache_bytes: int = Field(2 * 10**9, ge=0)
