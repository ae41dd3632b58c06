import subprocess
import sys

SCRIPT = """
import gc
from numba.core.dispatcher import Dispatcher
from airsig_sdk import AirSig
from airsig_sdk.simulation import Signer

def loaded():
    loops = [one for one in gc.get_objects() if type(one).__mro__.count(Dispatcher)]
    return {(loop.__name__, types) for loop in loops for types in loop.signatures}

with AirSig() as sdk:
    sdk.warm_up()
    assert (before := loaded()) and sdk.audit() == []
    for kind in ("air", "pad"):
        signer = Signer(1, kind, variation=0.6)
        sdk.enrol(kind, [signer.sign() for _ in range(5)])
        assert sdk.verify(signer.sign(), kind) and sdk.identify(signer.sign())
    assert loaded() == before, loaded() - before
"""


def test_after_warming_up_nothing_is_left_to_compile():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
