import signal
import threading
import webbrowser
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option, echo

from airsig_sdk.cli.options import CalibrationFile, Database, KeyFile, Model, Security, Start, Tenant
from airsig_sdk.files import home


def studio(
    port: Annotated[int, Option(min=0, max=65535, help="On 127.0.0.1.", show_default="any free one")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    datasets: Annotated[
        Path | None, Option(help="Where collected takes go.", show_default="datasets in AIRSIG_HOME")
    ] = None,
    start: Start = None,
    security: Security = "standard",
    model: Model = "default",
    calibration: CalibrationFile = None,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
) -> None:
    """Open the operator's page: enrol, verify and collect with a mouse, a webcam or a stereo camera."""
    from airsig_sdk.evaluation import evaluate
    from airsig_sdk.gestures.segmentation import START_COMMAND
    from airsig_sdk.sdk import AirSig
    from airsig_sdk.studio.main_thread import MainThread
    from airsig_sdk.studio.server import Server
    from airsig_sdk.studio.workbench import Workbench

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the practice store is removed
    start = start or START_COMMAND
    open_store = partial(AirSig, model=model, security=security, calibration=calibration, start=start)
    measure = partial(evaluate, model=model, security=security, calibration=calibration, log_ins=True)
    datasets, main = datasets or home() / "datasets", MainThread()
    with (
        open_store(database, key_file, tenant=tenant) as real,
        TemporaryDirectory(prefix="airsig-practice-") as folder,
        open_store(Path(folder, "db"), Path(folder, "key")) as practice,
        closing(
            Workbench(real, practice, datasets, start, measure=measure, on_main_thread=main.call)
        ) as bench,
    ):
        server = Server(bench, port)
        echo(f"AirSig Studio is at {server.link}\nKeep the link to yourself. Ctrl-C stops the studio.")
        bench.start_warming_up()
        if browser:  # a text browser would not return
            threading.Thread(target=webbrowser.open, args=[server.link_for_one_use], daemon=True).start()
        with suppress(KeyboardInterrupt), server.answering():
            main.serve()
