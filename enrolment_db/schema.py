"""The tables as they are today. Each change needs a revision under migrations/ and a new SCHEMA_VERSION."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

SCHEMA_VERSION = "0002"
# Every table has a prefix, Alembic's too, so that a store can share an application's database.
VERSION_TABLE = "airsig_version"
DEFAULT_TENANT = b""

_Serial = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER makes a key SQLite's row id


def _bytes(name: str) -> Column[bytes]:
    return Column(name, LargeBinary, nullable=False)


def _part_of(column: Column) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


metadata = MetaData()

keys = Table(
    "airsig_keys", metadata, Column("id", Integer, primary_key=True, autoincrement=False), _bytes("sealed")
)

# One row, so that no record's id is ever used again.
state = Table(
    "airsig_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_record_id", BigInteger, nullable=False),
)

tenants = Table(
    "airsig_tenants",
    metadata,
    Column("tenant", LargeBinary, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("removals", BigInteger, nullable=False),
    Column("last_entry", BigInteger, nullable=False),  # in its audit trail
    Column("sealed", LargeBinary),  # the name, which the default tenant lacks
)

users = Table(
    "airsig_users",
    metadata,
    Column("user_id", LargeBinary, primary_key=True),
    _bytes("lookup"),
    _bytes("name"),
    _bytes("attempts"),
    _bytes("tenant"),
    Index("airsig_users_by_lookup", "lookup", unique=True),
    Index("airsig_users_by_tenant", "tenant"),
)

# The large parts have tables of their own, so that reading every summary never touches them.
records = Table(
    "airsig_records",
    metadata,
    Column("record_id", _Serial, primary_key=True, autoincrement=False),
    Column("user_id", LargeBinary, _part_of(users.c.user_id), nullable=False),
    Column("slot", String(64), nullable=False),
    _bytes("sealed"),
    _bytes("tenant"),
    Column("version", BigInteger, nullable=False),
    Column("enrolled_at", Double),  # format 0001 kept no date
    Index("airsig_records_by_user", "user_id", "slot", unique=True),
    Index("airsig_records_by_version", "tenant", "slot", "version"),
)

templates, sources = (
    Table(
        name,
        metadata,
        Column("record_id", _Serial, _part_of(records.c.record_id), primary_key=True),
        _bytes("sealed"),
    )
    for name in ("airsig_templates", "airsig_sources")
)

added_takes = Table(
    "airsig_added_takes",
    metadata,
    Column("record_id", BigInteger, _part_of(records.c.record_id), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    _bytes("derived"),  # before the take itself, so that an attempt reads no further
    _bytes("sealed"),
)

history = Table(
    "airsig_history",
    metadata,
    Column("user_id", LargeBinary, _part_of(users.c.user_id), primary_key=True),
    Column("page", BigInteger, primary_key=True),
    _bytes("sealed"),
)

# No index on the user: it would slow every attempt to speed up the rare deletion.
audit = Table(
    "airsig_audit",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("user_id", LargeBinary),
    _bytes("sealed"),
    _bytes("tenant"),
    Column("number", BigInteger, nullable=False),
    Index("airsig_audit_by_tenant", "tenant", "number"),
)

pending_enrolments = Table(
    "airsig_pending_enrolments",
    metadata,
    Column("id_hash", LargeBinary, primary_key=True),
    _bytes("tenant"),
    _bytes("name_hash"),
    Column("version", BigInteger, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("finished", Integer, nullable=False),
    _bytes("sealed"),
    Index("airsig_pending_enrolments_by_name", "tenant", "name_hash"),
    Index("airsig_pending_enrolments_by_expiry", "expires_at"),
)

unknown_names = Table(
    "airsig_unknown_names",
    metadata,
    Column("name_hash", LargeBinary, primary_key=True),
    _bytes("tenant"),
    Column("tried_at", Double, nullable=False),
    Column("sealed", LargeBinary),
    Index("airsig_unknown_names_by_time", "tenant", "tried_at"),
)
