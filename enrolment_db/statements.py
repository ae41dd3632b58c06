"""The shapes of statement that every table needs. Build each once: that costs more than running it."""

from typing import Any

from sqlalchemy import Column, Delete, Select, Table, Update, bindparam, delete, select, update


def selecting(table: Table, where: Column[Any]) -> Select[Any]:
    """The rows whose column equals the parameter of the same name."""
    return select(table).where(where == bindparam(where.name))


def deleting(*where: Column[Any]) -> Delete:
    """Deletes the rows whose columns equal the parameters of the same names."""
    return delete(where[0].table).where(*(column == bindparam(column.name) for column in where))


def updating(table: Table) -> Update:
    """Sets the columns that are given as parameters, in the row that `at_<key column>` names."""
    return update(table).where(*(key == bindparam(f"at_{key.name}") for key in table.primary_key))
