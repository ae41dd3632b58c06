"""The limits of a sample, which files and live sources are held to as well."""

MAX_POINTS = 50_000
# Far above any unit of length, and its square still fits in float32.
MAX_MAGNITUDE = 1e15
# The longest sample, with every channel at full precision, takes 10 MB as text.
MAX_BYTES = 16 * 2**20
