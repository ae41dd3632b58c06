"""Running every step of an enrolment and an attempt once, on simulated takes and without writing."""

from airsig_sdk.matching import Index, Matcher
from airsig_sdk.matching.sketch import sketch
from airsig_sdk.modality import Kind
from airsig_sdk.policy import Probe, judge
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.gallery import Gallery
from airsig_sdk.registry.storage import store_call
from airsig_sdk.registry.stored_template import StoredTemplate
from airsig_sdk.reports import Origin


@store_call
def warm_up(matcher: Matcher, gallery: Gallery) -> None:
    from airsig_sdk.simulation import Signer

    scorer = matcher.scorer
    for kind in Kind:
        signer = Signer(0, kind, variation=0.6)
        *takes, attempt = (preprocess(signer.sign()) for _ in range(4))
        judge(attempt)
        template, probe = matcher.template_of(takes), scorer.encode(attempt)
        made = StoredTemplate.of(template)
        # Through its stored form, as arrays that were read from bytes may need code of their own.
        stored = StoredTemplate.from_bytes(matcher, made.enrolled_part(matcher), {}) or made
        stored.with_take(matcher, 1, attempt, Origin.ACCEPTED).summary(matcher)
        Probe(attempt).is_copy_of([stored.fingerprints])
        index = Index()
        index.add([0], [sketch(scorer, template.references).to_bytes()])
        index.nearest(sketch(scorer, [probe]))
    gallery.load()
