"""What the tests' forked processes have imported when they start."""

import gc

import alembic.command  # noqa: F401
import openai.resources.chat  # noqa: F401
import openpyxl  # noqa: F401
import pytest  # noqa: F401
from sqlalchemy.orm import configure_mappers

import kbcheck.api.runs
import kbcheck.cli.main
import kbcheck.engines.endpoint.engine
import kbcheck.extractors.markdown  # noqa: F401
from kbcheck.text.words import lemmas

configure_mappers()
lemmas("load")
gc.freeze()
