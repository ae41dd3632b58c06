"""Tenants, records that can be updated, enrolments in progress, and attempts on unknown names.

Nothing sealed changes. The users stored so far become the default tenant, whose id is empty.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _rename_columns()
    _add_tenants()
    _add_record_updates()
    op.create_table(
        "airsig_pending_enrolments",
        sa.Column("id_hash", sa.LargeBinary, primary_key=True),
        _bytes("tenant"),
        _bytes("name_hash"),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("finished", sa.Integer, nullable=False),
        _bytes("sealed"),
    )
    op.create_index("airsig_pending_enrolments_by_name", "airsig_pending_enrolments", ["tenant", "name_hash"])
    op.create_index("airsig_pending_enrolments_by_expiry", "airsig_pending_enrolments", ["expires_at"])
    op.create_table(
        "airsig_unknown_names",
        sa.Column("name_hash", sa.LargeBinary, primary_key=True),
        _bytes("tenant"),
        sa.Column("tried_at", sa.Double, nullable=False),
        sa.Column("sealed", sa.LargeBinary),
    )
    op.create_index("airsig_unknown_names_by_time", "airsig_unknown_names", ["tenant", "tried_at"])


def _rename_columns() -> None:
    for table in ("airsig_users", "airsig_records", "airsig_history", "airsig_audit"):
        op.alter_column(table, "owner", new_column_name="user_id")
    for table in ("airsig_records", "airsig_templates", "airsig_sources"):
        op.alter_column(table, "revision", new_column_name="record_id")
    op.alter_column("airsig_state", "revision", new_column_name="last_record_id")
    op.drop_index("airsig_records_by_owner")
    op.create_index("airsig_records_by_user", "airsig_records", ["user_id", "slot"], unique=True)


def _add_tenants() -> None:
    empty = sa.text("x''" if op.get_bind().dialect.name == "sqlite" else "''")
    op.create_table(
        "airsig_tenants",
        sa.Column("tenant", sa.LargeBinary, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("removals", sa.BigInteger, nullable=False),
        sa.Column("last_entry", sa.BigInteger, nullable=False),
        sa.Column("sealed", sa.LargeBinary),
    )
    last_entry = "(SELECT coalesce(max(id), 0) FROM airsig_audit)"
    row = f"{empty}, last_record_id, 0, {last_entry}, NULL"
    op.execute(f"INSERT INTO airsig_tenants SELECT {row} FROM airsig_state")
    for table in ("airsig_users", "airsig_records", "airsig_audit"):
        op.add_column(table, sa.Column("tenant", sa.LargeBinary, nullable=False, server_default=empty))
    op.create_index("airsig_users_by_tenant", "airsig_users", ["tenant"])
    op.add_column("airsig_audit", sa.Column("number", sa.BigInteger, nullable=False, server_default="0"))
    op.execute("UPDATE airsig_audit SET number = id")
    op.create_index("airsig_audit_by_tenant", "airsig_audit", ["tenant", "number"])


def _add_record_updates() -> None:
    op.add_column("airsig_records", sa.Column("version", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("airsig_records", sa.Column("enrolled_at", sa.Double))
    op.execute("UPDATE airsig_records SET version = record_id")
    op.create_index("airsig_records_by_version", "airsig_records", ["tenant", "slot", "version"])
    record = sa.ForeignKey("airsig_records.record_id", ondelete="CASCADE")
    op.create_table(
        "airsig_added_takes",
        sa.Column("record_id", sa.BigInteger, record, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        _bytes("derived"),
        _bytes("sealed"),
    )


def _bytes(name: str) -> sa.Column[bytes]:
    return sa.Column(name, sa.LargeBinary, nullable=False)
