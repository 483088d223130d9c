"""Settings. Each is a BATTEN_* variable and, but for the tokens, a flag of `batten serve`. The flag wins."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from batten import machine
from batten.threads import CORES

_Listed = Annotated[
    list[str],
    NoDecode,
    BeforeValidator(lambda given: given.lower().replace(",", " ").split() if isinstance(given, str) else given),
]


class Place(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BATTEN_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("batten", appauthor=False))


class Allowance(Place):
    """The settings that also hold without a server."""

    max_upload_bytes: int = Field(10**9, gt=0)
    memory_bytes: int = Field(default_factory=lambda: int(0.7 * machine.memory_bytes()), gt=0)
    read_seconds: float = Field(600, gt=0)


class Settings(Allowance):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    no_browser: bool = False
    cache_bytes: int = Field(2 * 10**9, ge=0)
    max_data_bytes: int = Field(10**11, gt=0)
    fit_seconds: float = Field(3600, gt=0, le=10**9)
    workers: int = Field(2 * CORES, ge=1)
    queue_length: int = Field(32, ge=0)
    token: SecretStr | None = None
    predict_token: SecretStr | None = None
    allow_no_token: bool = False
    allowed_hosts: _Listed = []
    cors_origins: _Listed = []
    cluster: str | None = Field(None, pattern=r"^(tcp|tls)://\S+:\d+$")
    root_path: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    shutdown_seconds: float = Field(8, ge=0, le=86_400)

    @property
    def on_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @field_validator("token", "predict_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch("[!-~]+", token.get_secret_value()):
            raise ValueError("A token is printable ASCII, with no spaces or line breaks.")
        return token

    @field_validator("allowed_hosts")
    @classmethod
    def _names_alone(cls, hosts: list[str]) -> list[str]:
        if not all(re.fullmatch(r"[\w.-]+", host) for host in hosts):
            raise ValueError("Give whole host names, such as stats.example.org, with no scheme, port or wildcard.")
        return hosts

    @field_validator("cors_origins")
    @classmethod
    def _origins(cls, origins: list[str]) -> list[str]:
        if not all(re.fullmatch(r"https?://[^/*]+/?", origin) for origin in origins):
            raise ValueError("Give whole origins, such as https://app.example.org, with no path or wildcard.")
        return [origin.rstrip("/") for origin in origins]

    @field_validator("root_path")
    @classmethod
    def _prefix(cls, path: str) -> str:
        if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?", path):
            raise ValueError("Give a path that starts with a slash, such as /batten.")
        return path.rstrip("/")

    @model_validator(mode="after")
    def _guarded(self) -> Self:
        if self.predict_token is not None and self.token in (None, self.predict_token):
            raise ValueError("BATTEN_PREDICT_TOKEN limits nobody unless BATTEN_TOKEN is set too, to another value.")
        if not (self.on_loopback or self.token or self.allow_no_token):
            raise ValueError(
                f"Anyone who can reach {self.host} could read and delete everything. "
                "Set BATTEN_TOKEN, or pass --allow-no-token if the network is trusted."
            )
        return self
