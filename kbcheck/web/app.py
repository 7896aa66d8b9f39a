"""The dashboard that `kbcheck serve` brings up."""

import threading
from functools import cache

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from jinja2 import Environment, PackageLoader
from starlette.exceptions import HTTPException

from kbcheck.api.setup import is_needed
from kbcheck.config.settings import Settings
from kbcheck.domain.errors import InputError, KbcheckError
from kbcheck.extractors.filetype import SUFFIXES
from kbcheck.reports import html
from kbcheck.web import (
    article,
    articles,
    conflicts,
    conversations,
    decisions,
    gaps,
    home,
    login,
    questions,
    runs,
    setup,
    sso,
    starting,
)
from kbcheck.web.errors import explain
from kbcheck.web.guard import Guard, require_token
from kbcheck.web.items import excerpt
from kbcheck.web.logins import Logins
from kbcheck.web.page import Site


def create_app(settings: Settings, password: str) -> FastAPI:
    """Serve it at the root of its address, from one process. The event `state.set_up` is set after the first run."""
    if not password:
        raise InputError("The dashboard's password is empty. Set one, or unset it to have one generated.")
    site = Site(settings, Logins(password, settings.dashboard.login_hours), _templates(), threading.Event())
    if not is_needed(settings):
        site.set_up.set()
    app = FastAPI(openapi_url=None, dependencies=[Depends(require_token)])
    app.state.site, app.state.set_up = site, site.set_up
    app.add_middleware(Guard, site=site)
    for kind in (HTTPException, RequestValidationError, KbcheckError, Exception):
        app.add_exception_handler(kind, explain)
    for pages in (login, sso, setup, home, articles, article, questions, conflicts, gaps, conversations):
        app.include_router(pages.router)
    for pages in (starting, runs, decisions):
        app.include_router(pages.router)
    return app


@cache
def _templates() -> Environment:
    templates = html.environment(PackageLoader("kbcheck.web"))
    templates.filters.update(without_command=runs.without_command, article_link=article.link, excerpt=excerpt)
    templates.globals.update(suffixes=SUFFIXES)
    return templates
