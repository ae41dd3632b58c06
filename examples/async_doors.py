"""How an async app calls the SDK: a FastAPI service for the doors of two sites that share a store.

pip install fastapi uvicorn
airsig enrol ada --tenant north take1.csv take2.csv take3.csv
uvicorn --factory examples.async_doors:create_app

A door posts `Sample.to_json()` to /north/identify, or to /north/verify?user=ada. In real use, put it behind
HTTPS and accept only your own doors.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse

from airsig_sdk import (
    AirSig,
    FormatError,
    Identification,
    Sample,
    SampleError,
    StoreError,
    UsageError,
    Verification,
)

SITES = ("north", "south")
MAX_BYTES = 2**20


def create_app() -> FastAPI:
    sites: dict[str, AirSig] = {}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as opened:
            for name in SITES:  # they share one model and one pool of connections
                sites[name] = opened.enter_context(AirSig(tenant=name))
                await asyncio.to_thread(sites[name].warm_up)
            yield

    app = FastAPI(lifespan=lifespan)

    def sdk_of(site: str) -> AirSig:
        if site not in sites:
            raise HTTPException(404)
        return sites[site]

    # Each call computes and waits for the database, so it runs in a thread and leaves the event loop free.
    # A result can be returned as it is: FastAPI sends `accepted` and `message`, and no score.
    @app.post("/{site}/verify")
    async def verify(site: str, user: str, request: Request) -> Verification:
        return await asyncio.to_thread(sdk_of(site).verify, await sample_in(request), user)

    @app.post("/{site}/identify")
    async def identify(site: str, request: Request) -> Identification:
        return await asyncio.to_thread(sdk_of(site).identify, await sample_in(request))

    @app.exception_handler(FormatError)
    @app.exception_handler(SampleError)
    @app.exception_handler(UsageError)
    def refuse(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"accepted": False, "message": str(error)}, 400)

    @app.exception_handler(StoreError)
    def unavailable(_: Request, error: Exception) -> JSONResponse:
        logging.getLogger(__name__).error("%s", error)
        return JSONResponse({"accepted": False, "message": "The service is unavailable."}, 503)

    return app


async def sample_in(request: Request) -> Sample:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BYTES:
            raise HTTPException(413)
    return await asyncio.to_thread(Sample.from_json, bytes(body))
