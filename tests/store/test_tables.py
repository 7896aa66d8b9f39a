import pytest
from sqlmodel import SQLModel

from kbcheck.store.conversation_tables import Record
from kbcheck.store.database import Database
from kbcheck.store.tables import Quota


@pytest.mark.parametrize("table", Record.__subclasses__())
def test_a_new_record_has_what_sqlmodel_would_give_it_and_shares_nothing(table):
    fields = table.model_fields
    given = {name: "given" for name, field in fields.items() if field.is_required()}
    ours, other, theirs = table(**given), table(**given), table()
    SQLModel.__init__(theirs, **given)
    assert vars(ours).keys() == vars(theirs).keys()
    for name, field in fields.items():
        value = getattr(ours, name)
        assert type(value) is type(getattr(theirs, name))
        assert field.default_factory or value == getattr(theirs, name)
        assert not isinstance(value, list | dict) or value is not getattr(other, name)


def test_a_new_record_replaces_one_that_is_deleted_in_the_same_flush(url):
    with Database(url) as database:
        database.save(Quota(account="hr", day="monday", used=8))
        with database.session() as session:
            session.delete(session.get(Quota, ("hr", "monday")))
            session.add(Quota(account="hr", day="monday", used=99))
        with database.session() as session:
            assert session.get(Quota, ("hr", "monday")).used == 99
