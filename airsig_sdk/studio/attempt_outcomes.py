"""Verifies or identifies a take, and gathers what the page needs to explain the decision."""

from datetime import UTC, datetime

from airsig_sdk.preprocessing import preprocess
from airsig_sdk.results import Decision, Reason
from airsig_sdk.sample import Sample
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.signature_plots import Json, comparison
from airsig_sdk.studio.takes import instrument
from airsig_sdk.studio.user_list import seconds

SHOWN_CANDIDATES = 3
_COMPARED = (Reason.ACCEPTED, Reason.NO_MATCH, Reason.REPLAY)


def verify(sdk: AirSig, sample: Sample, name: str) -> Json:
    began = datetime.now(UTC)
    return _explained(sdk, sample, sdk.verify(sample, name), name, began)


def identify(sdk: AirSig, sample: Sample) -> Json:
    began = datetime.now(UTC)
    found = sdk.identify(sample)
    nearest = [{"name": one.user, "score": one.score} for one in found.candidates[:SHOWN_CANDIDATES]]
    against = found.user or (found.candidates[0].user if found.candidates else None)
    return _explained(sdk, sample, found, against, began) | {"candidates": nearest}


def _explained(sdk: AirSig, sample: Sample, decision: Decision, against: str | None, began: datetime) -> Json:
    user = sdk.user(against) if against else None
    templates = user.templates if user else ()
    answer: Json = {
        "reason": decision.reason,
        "user": decision.user,
        "against": user and user.name,
        "score": None,
        "wait": seconds(decision.retry_after),
        "message": decision.message,
        "with": instrument(sample.layout),
        "enrolled_with": [instrument(template.layout) for template in templates],
    }
    if decision.reason is Reason.POOR_SAMPLE:
        quality = sdk.check(sample)
        answer["why"] = "the pen's tail was out of view for too long" if quality else quality.message
    stored = next((one for one in templates if sample.layout.covers(one.layout)), None)
    if user is None or stored is None or decision.reason not in _COMPARED:
        return answer
    # An accepted take has just joined the template, and must not be shown against itself.
    earlier = sum(take.time is None or take.time < began for take in stored.takes)
    references = [take for take in sdk.takes(user.name) if take.modality is sample.modality][:earlier]
    answer |= {"score": decision.score, "learnt": bool(decision) and earlier < len(stored.takes)}
    if len(references) > 1:
        template = sdk.matcher.template(references)
        probe = sdk.matcher.scorer.encode(preprocess(sample, template.layout))
        answer["figure"] = comparison(sample, template, probe)
    return answer
