"""What the rules around the matcher allow real forgers: SVC 2004, x, y and time, first five takes enrolled.

Nobody waits for a lock to end. The shipped model has seen these writers, so compare the figures only with
each other.
"""

import math
import os
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import check

from airsig_sdk import AirSig, Sample
from airsig_sdk.evaluation.datasets import read_writers

if not (data := os.environ.get("AIRSIG_DATA")):
    sys.exit(print("skipped, as AIRSIG_DATA is not set"))

writers = read_writers(Path(data, "svc2004-task2"))
OWN = {one.name: [Sample(take.tip, t=take.t) for take in one.genuine] for one in writers}
FORGED = {one.name: [Sample(take.tip, t=take.t) for take in one.forgeries] for one in writers}


def enrolled(folder, name):
    """A new store, since what was accepted stays spent."""
    Path(folder, name).write_bytes(Path(folder, "enrolled").read_bytes())
    return AirSig(Path(folder, name), bytes(32))


def breaks_in(sdk, action, user, tries):
    for forgery in tries:
        result = sdk.verify(forgery, user) if action == "verify" else sdk.identify(forgery)
        if result or result.retry_after:
            break
    sdk.reset(user), sdk.unlock(user)
    return bool(result)


def accepted(sdk, user, takes):
    """Each of them tried, whatever the lock."""
    return sum(sdk.unlock(user) and bool(sdk.verify(take, user)) for take in takes)


def guessing(folder):
    broken = Counter()
    for action in ("verify", "identify"):
        for first in range(0, 20, 5):
            with enrolled(folder, f"{action} {first}") as sdk:
                for user, tries in FORGED.items():
                    broken[action] += breaks_in(sdk, action, user, tries[first:] + tries[:first])
    figure = f"{broken['identify']} against {broken['verify']} of {4 * len(FORGED)}"
    check("forgers in with 20 tries, identify against verify", figure, broken["identify"] <= broken["verify"])


def strangers(folder):
    with enrolled(folder, "strangers") as sdk:
        users, outsiders = list(OWN)[:20], list(OWN)[20:]
        named = sum(bool(sdk.identify(take, among=users)) for one in outsiders for take in OWN[one])
        failures = sum(sdk.user(user).failures for user in users)
        found = sum(sdk.identify(OWN[user][5], among=users).user == user for user in users)
    print(f"400 searches by strangers among 20 users: {named} named, {failures} counted as failures")
    print(f"  owners found at their next try: {found} of 20")


def two_names(folder):
    with enrolled(folder, "two names") as sdk:
        locked = 0
        for own in OWN.values():
            sdk.enrol("twin", own[5:10])
            locked += max(sdk.identify(take).retry_after for take in own[10:]) > 0
            sdk.delete("twin")
    check("under two names, locked within ten searches", f"{locked} of {len(OWN)}", not locked)


def poisoning(folder):
    """The forger's best takes are let in, whatever they score. The forger goes on, then the owner."""
    for count in (0, 1, 5):
        with enrolled(folder, f"in {count}") as sdk, AirSig(Path(folder, f"in {count}"), bytes(32)) as lax:
            lax.matcher.threshold = -math.inf
            forgers = owners = 0
            for user, own in OWN.items():
                template = sdk.matcher.template(own[:5])
                best = sorted(FORGED[user], key=lambda take: -sdk.matcher.match(template, take).score)
                accepted(lax, user, best[:count])
                forgers += accepted(sdk, user, [take for take in FORGED[user] if take not in best[:5]])
                owners += accepted(sdk, user, own[10:])
        print(f"{count} forgeries let in: then other forgeries {forgers} of 600, and owners {owners} of 400")


with TemporaryDirectory() as scratch:
    with AirSig(Path(scratch, "enrolled"), bytes(32)) as first_sdk:
        for name, takes in OWN.items():
            first_sdk.enrol(name, takes[:5])
    for part in (guessing, strangers, two_names, poisoning):
        part(scratch)
