"""Opening an `AirSig` for a command: the shared options, and the prompts of a live capture."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import airsig_sdk
from airsig_sdk.cli.options import CalibrationFile, Database, KeyFile, Model, Security, Start, Tenant, Timeout
from airsig_sdk.sample import Sample

if TYPE_CHECKING:
    from airsig_sdk.gestures import Event
    from airsig_sdk.sdk import AirSig


def open_sdk(
    database: str | None, key_file: Path | None, *, create: bool = False, **options: Any
) -> "AirSig":
    """Unless `create` is set, a named database must hold a store: a mistyped one would seem to be empty."""
    return airsig_sdk.AirSig(database, key_file, create=create or database is None, **options)


def with_sdk(command: Callable[..., None], *, create: bool = False) -> Callable[..., None]:
    """For a command that takes signatures: it gets the options of `_open`, and the open `AirSig`."""
    return _opening(command, partial(_open, create))


def with_store(command: Callable[..., None]) -> Callable[..., None]:
    """For an operator's command: it gets the options that choose a store, and the open `AirSig`."""
    return _opening(command, _open_store)


def _opening(command: Callable[..., None], opener: Callable[..., "AirSig"]) -> Callable[..., None]:
    """Add the opener's options to the command's, and pass what it opens as the first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(opener).parameters

    @wraps(command)
    def run(**options: Any) -> None:
        with opener(**{name: options.pop(name) for name in shared if name in options}) as sdk:
            command(sdk, **options)

    parameters = [*own, *shared.values()]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


def attempt(sdk: "AirSig", file: Path | None, user: str | None = None) -> Sample:
    return sdk.capture(user) if file is None else Sample.read(file, user)


def _open_store(tenant: Tenant = None, database: Database = None, key_file: KeyFile = None) -> "AirSig":
    return open_sdk(database, key_file, tenant=tenant)


def _open(
    create: bool,
    start: Start = None,
    timeout: Timeout = None,
    security: Security = "standard",
    model: Model = "default",
    calibration: CalibrationFile = None,
    adapt: Annotated[bool, typer.Option(help="Let an accepted signature join its user's template.")] = True,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
) -> "AirSig":
    live: dict[str, Any] = {"start": start, "timeout": timeout, "on_event": _prompt}
    given = {name: value for name, value in live.items() if value is not None}
    return open_sdk(
        database,
        key_file,
        tenant=tenant,
        create=create,
        adapt=adapt,
        model=model,
        security=security,
        calibration=calibration,
        **given,
    )


def _prompt(event: "Event") -> None:
    """On standard error, so that standard output holds the answer alone."""
    if event.step != "command":
        typer.echo(event.message, err=True)
