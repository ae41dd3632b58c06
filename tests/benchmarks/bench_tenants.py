"""A tenant's `verify` and `identify` among 1,000 open tenants, against the same tenant alone in its store."""

import statistics
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import check

from airsig_sdk import AirSig, Sample
from airsig_sdk.registry.stored_template import parts
from airsig_sdk.simulation import Signer

KEY, TENANTS, USERS, ROUNDS = bytes(32), 1000, 5, 30


def cpu_seconds(call, attempts):
    began = time.process_time()
    accepted.extend(bool(call(attempt)) for attempt in attempts)
    return time.process_time() - began


with TemporaryDirectory() as folder:
    alone, among = (AirSig(Path(folder, name), KEY, tenant="north") for name in ("alone", "shared"))
    signers, accepted = {str(n): Signer(500 + n, variation=0.6) for n in range(USERS)}, []
    takes = {name: [signer.sign() for _ in range(5)] for name, signer in signers.items()}
    for name, own in takes.items():
        alone.enrol(name, own), among.enrol(name, own)

    began = time.process_time()
    others = [AirSig(Path(folder, "shared"), KEY, tenant=str(n)) for n in range(TENANTS - 101)]
    opening = (time.process_time() - began) / len(others)
    tracemalloc.start()
    others += [AirSig(Path(folder, "shared"), KEY, tenant=f"traced {n}") for n in range(100)]
    print(
        f"opening a tenant: {1e3 * opening:.1f} ms of CPU, {tracemalloc.get_traced_memory()[0] / 1e5:.0f} kB"
    )
    tracemalloc.stop()
    models = {id(sdk.matcher.scorer._session) for sdk in [among, *others]}
    pools = {id(sdk._store._database.pool) for sdk in [among, *others]}
    check(
        "models and pools for all tenants", f"{len(models)} and {len(pools)}", len(models) == len(pools) == 1
    )

    # The others have users of the same names, with templates of two takes to keep the file small.
    records = [
        (name, "air", parts(among.matcher, among.matcher.template(own[:2]))) for name, own in takes.items()
    ]
    for sdk in others:
        sdk._store.put_many(records, audit=b"enrol ")

    for action in ("verify", "identify"):
        ratios = []
        for _ in range(ROUNDS):
            signed = [(signer.sign(), name) for name, signer in signers.items()]
            attempts = [Sample(take.tip, take.tail, take.t, user=name) for take, name in signed]
            order = [among, alone][:: 1 if len(ratios) % 2 else -1]
            seconds = {sdk: cpu_seconds(getattr(sdk, action), attempts) for sdk in order}
            ratios.append(seconds[among] / seconds[alone])
        ratio = statistics.median(ratios)
        check(f"{action} among {TENANTS} tenants / alone, at most 1.2", f"{ratio:.2f}", ratio <= 1.2)
    print(f"accepted {sum(accepted)} of {len(accepted)}")
    for sdk in [alone, among, *others]:
        sdk.close()
