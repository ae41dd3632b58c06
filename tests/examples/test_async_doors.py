import asyncio
import runpy
from pathlib import Path

from httpx import ASGITransport, AsyncClient

from airsig_sdk import AirSig


def test_a_user_opens_only_their_own_sites_door(ada):
    app = runpy.run_path(str(Path(__file__).parents[2] / "examples/async_doors.py"))["create_app"]()
    with AirSig(tenant="north") as north:
        north.enrol("ada", ada[:4])
    requests = [
        ("/north/identify", ada[4].to_json()),
        ("/north/verify?user=ada", ada[5].to_json()),
        ("/south/identify", ada[4].to_json()),
        ("/east/identify", ada[4].to_json()),
        ("/north/identify", "{"),
        ("/north/identify", " " * 2**21),
    ]

    async def answers():
        client = AsyncClient(transport=ASGITransport(app), base_url="http://localhost")
        async with app.router.lifespan_context(app), client:
            return await asyncio.gather(*(client.post(path, content=body) for path, body in requests))

    found, verified, elsewhere, *refused = asyncio.run(answers())
    assert found.json() == verified.json() == {"accepted": True, "message": "Signature accepted."}
    assert elsewhere.json() == {"accepted": False, "message": "Signature not recognised."}
    assert [answer.status_code for answer in refused] == [404, 400, 413]
