from functools import partial

from timing import race

from airsig_sdk import Matcher
from airsig_sdk.evaluation import Protocol
from airsig_sdk.evaluation.scoring import score
from airsig_sdk.evaluation.writers import simulated_writer

matcher = Matcher()


def loop(writers, protocol):
    for writer in writers:
        strangers = [take for other in writers if other is not writer for take in other.genuine]
        for count in protocol.references:
            for references, tests in zip(*protocol.draw(writer, count), strict=True):
                template = matcher.template(writer.genuine[number] for number in references)
                for probe in [*(writer.genuine[number] for number in tests), *writer.forgeries, *strangers]:
                    matcher.match(template, probe)


for label, people, protocol in (
    ("16 writers, 5 references, one draw", 16, Protocol(references=[5], draws=1)),
    ("4 writers, the default protocol", 4, Protocol()),
):
    writers = [simulated_writer(seed, "air", 4, 4) for seed in range(people)]
    layout = writers[0].genuine[0].layout
    ours = partial(score, writers, [matcher.scorer] * people, layout, protocol, lambda share: None)
    race(f"All pairs / a loop over match: {label}", ours, partial(loop, writers, protocol), 0.33, 3, 1)
