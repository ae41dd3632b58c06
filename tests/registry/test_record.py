import struct

import numpy as np

from airsig_sdk import Matcher, Sample
from airsig_sdk.registry.record import decode_takes, encode_takes
from airsig_sdk.registry.stored_template import StoredTemplate, parts


def test_samples_come_back_exactly_and_without_their_claim():
    samples = [
        Sample([[0.1, np.nan], [1e-9, 2]], np.ones((2, 3)), [1.7e9, 1.7e9 + 0.01], [3, 4], user="ada"),
        Sample(np.arange(8).reshape(4, 2)),
    ]
    data = encode_takes(samples)
    assert b"ada" not in data
    for sample, copy in zip(samples, decode_takes(data), strict=True):
        for channel in ("tip", "tail", "t", "pressure"):
            np.testing.assert_array_equal(getattr(copy, channel), getattr(sample, channel), strict=True)


def test_the_stored_takes_stay_readable():
    header = b'{"samples": [{"tip": [1, 2], "t": [1]}]}'
    [sample] = decode_takes(struct.pack(f"<I{len(header)}s3d", len(header), header, 1, 2, 3))
    assert (sample.tip.tolist(), sample.t.tolist()) == ([[1, 2]], [3])


def test_a_template_is_read_only_by_the_model_that_made_it(signatures):
    matcher, (*takes, probe) = Matcher(), signatures(1, "pad")
    template = matcher.template(takes)
    data = parts(matcher, template).template
    stored = StoredTemplate.from_bytes(matcher, data, {}).template
    assert (stored.layout, matcher.match(stored, probe)) == (template.layout, matcher.match(template, probe))
    assert not matcher.match(stored, Sample(probe.tip))
    assert StoredTemplate.from_bytes(Matcher(model="simulated"), data, {}) is None
