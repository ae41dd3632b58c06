"""Sealing with AES-256-GCM. The caller's key seals only the store's own random keys, which do the work."""

import hmac
import secrets
from collections.abc import Iterable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from enrolment_db.exceptions import BadKeyError, DamagedError
from enrolment_db.keys import new_key

PERMANENT_KEY_ID = 0

_ID_BYTES = 4
_NONCE_BYTES = 12


class Keyring:
    """A store's own keys: the permanent one, and one for sealing, or several during a rotation.

    The newest key seals, and its id is appended to the result.
    """

    def __init__(self, wrapped: Iterable[tuple[int, bytes]], key: bytes) -> None:
        self.key = key
        try:
            self._own = {id_: decrypt(AESGCM(key), sealed, b"key %d" % id_) for id_, sealed in wrapped}
        except DamagedError:
            raise BadKeyError("wrong key: this store was made with another one, or rotated to one") from None
        self.ids = sorted(self._own.keys() - {PERMANENT_KEY_ID})
        if not self.ids or PERMANENT_KEY_ID not in self._own:
            raise DamagedError("the store is damaged: its own keys are gone")
        self._newest = self.ids[-1].to_bytes(_ID_BYTES)
        self._ciphers = {id_.to_bytes(_ID_BYTES): AESGCM(self._derived(id_, b"seal")) for id_ in self.ids}
        self._lookup_keys = [self._derived(id_, b"lookup") for id_ in reversed(self.ids)]

    def successor(self, key: bytes) -> list[tuple[int, bytes]]:
        """These keys and a fresh one, wrapped in another caller's key."""
        return wrap(self._own | {self.ids[-1] + 1: new_key()}, key)

    def lookups(self, tenant: bytes, user: str) -> list[bytes]:
        """The hash by which a user's row is found, under each key, newest first."""
        # UTF-8 never holds 0xFF, so no name in the default tenant can pass for one in another.
        name = (b"\xff" + tenant if tenant else b"") + user.encode()
        return [hmac.digest(secret, name, "sha256") for secret in self._lookup_keys]

    def permanent_hash(self, use: bytes, tenant: bytes, name: str) -> bytes:
        """A keyed hash that outlasts rotation, for a tenant's name or a name that may have no user."""
        return self._derived(PERMANENT_KEY_ID, place(use, tenant, 0, name))[:16]

    def seal(self, data: bytes, place: bytes) -> bytes:
        """Encrypt `data` so that it opens only for the same `place`."""
        return encrypt(self._ciphers[self._newest], data, place) + self._newest

    def unseal(self, sealed: object, place: bytes) -> bytes:
        if not isinstance(sealed, bytes) or not (cipher := self._ciphers.get(sealed[-_ID_BYTES:])):
            raise DamagedError
        return decrypt(cipher, memoryview(sealed)[:-_ID_BYTES], place)

    def reseal(self, sealed: object, place: bytes) -> bytes:
        return self.seal(self.unseal(sealed, place), place)

    def is_newest(self, sealed: object) -> bool:
        return isinstance(sealed, bytes) and sealed.endswith(self._newest)

    def _derived(self, id_: int, use: bytes) -> bytes:
        return hmac.digest(self._own[id_], use, "sha256")


def wrap(own: dict[int, bytes], key: bytes) -> list[tuple[int, bytes]]:
    return [(id_, encrypt(AESGCM(key), secret, b"key %d" % id_)) for id_, secret in own.items()]


def place(part: bytes, row_id: object, number: object = 0, label: object = "") -> bytes:
    """The associated data that binds a sealed value to its row.

    The arguments come from the database, so any of them may be damaged.
    """
    if isinstance(label, bytes):
        label = label.hex()
    if not (isinstance(row_id, bytes) and isinstance(number, int) and isinstance(label, str)):
        raise DamagedError
    return b"%b %d %d %b%b" % (part, number, len(row_id), row_id, label.encode())


def encrypt(cipher: AESGCM, data: bytes, place: bytes) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return cipher.encrypt(nonce, data, place) + nonce


def decrypt(cipher: AESGCM, sealed: bytes | memoryview, place: bytes) -> bytes:
    try:
        return cipher.decrypt(sealed[-_NONCE_BYTES:], sealed[:-_NONCE_BYTES], place)
    except (InvalidTag, TypeError, ValueError):
        raise DamagedError from None
