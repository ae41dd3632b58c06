"""Makes the current format's fixture stores of simulated users, which every later release must open.

Run it when SCHEMA_VERSION rises. Once a format is released, its folder must never change.
"""

import shutil
from pathlib import Path

from airsig_sdk import AirSig
from airsig_sdk.simulation import Signer
from enrolment_db import new_key
from enrolment_db.schema import SCHEMA_VERSION

if __name__ == "__main__":
    folder = Path(__file__).parent / SCHEMA_VERSION
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    key = new_key()
    (folder / "key.txt").write_text(f"{key.hex()}\n")
    signers = {"ada": Signer(1, "air", variation=0.4), "zoë": Signer(2, "pad", variation=0.4)}
    takes = {user: [signer.sign() for _ in range(5)] for user, signer in signers.items()}
    for *_, spent, fresh in takes.values():
        spent.write(folder / f"{spent.kind}-spent.csv.gz")
        fresh.write(folder / f"{fresh.kind}-fresh.csv.gz")
    for model in ("default", "simulated"):
        with AirSig(folder / f"{model}.db", key, model=model) as sdk:
            for user, (*references, spent, _) in takes.items():
                sdk.enrol(user, references)
                assert sdk.verify(spent, user)
            if model == "default":
                with AirSig(folder / "default.db", key, tenant="north") as north:
                    north.enrol("ada", takes["zoë"][:3])
                    north.add_takes("ada", [takes["zoë"][3]])
                sdk.backup(folder / "default.backup")
