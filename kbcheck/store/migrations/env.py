"""Alembic's entry. `Database` runs it on its own connection."""

from alembic import context

from kbcheck.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
