"""Which articles a run may take, and which of them have changed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from kbcheck.articles.knowledge_base import KnowledgeBase
from kbcheck.articles.naming import WHOLE_FOLDER, Named, resolve
from kbcheck.articles.sources.base import FORMATS, Listing, Source
from kbcheck.config.articles import ArticleSettings, matches
from kbcheck.config.settings import Settings
from kbcheck.domain.articles import Importance
from kbcheck.domain.errors import InputError, Refused, UnreadableArticle
from kbcheck.domain.runs import RunRequest
from kbcheck.domain.text import digest
from kbcheck.store.tables import Article, Tested


@dataclass(frozen=True, slots=True)
class ArticleSelection:
    """The knowledge base as a run found it."""

    source: Source
    listing: Listing
    named: list[str] | None
    """The articles that were asked for. None leaves the choice to the run."""
    missed: dict[str, str] = field(default_factory=dict)
    """What the listing missed among those, and why."""

    @property
    def is_whole(self) -> bool:
        """Whether the run is one of all the articles, which also asks the questions that name no article."""
        return self.named in (None, self.listing.ids)

    def content_hash(self, path: str) -> str:
        """'' for a file that can't be read."""
        with suppress(UnreadableArticle):
            return digest(self.source.read(path))
        return ""

    def note_origin(self, article: Article) -> bool:
        """Copy an article's key, link and owner from its source. Returns whether any of them changed."""
        page = self.listing.pages.get(article.path)
        origin = (page.key, page.url, page.owner) if page else ("", "", "")
        changed = origin != (article.source_key, article.url, article.owner)
        article.source_key, article.url, article.owner = origin
        return changed


def find_articles(settings: Settings, request: RunRequest) -> ArticleSelection | None:
    """List the articles, and those that the request names. Call `fetch_sources` first to see a server's changes."""
    if (named := resolve(settings, request)) is None:
        return None
    base = KnowledgeBase(settings, named.root, named.sources)
    listing = base.list()
    listing.complete &= named.whole
    if not listing.ids:
        skipped = "".join(f"\n  Skipped {line}" for line in listing.skipped[:10])
        raise InputError(
            f"There are no articles in {named.places}. Put {FORMATS} files there, or check the path.{skipped}"
        )
    # A run that is repeated names what it missed too.
    names = [name for name in named.ids if name not in listing.missed] or named.ids
    chosen = list(dict.fromkeys(path for name in names for path in _ids_under(name, named, listing)))
    if len(chosen) > (most := settings.limits.articles_per_run):
        raise Refused(
            f"You chose {len(chosen):,} articles, and a run takes at most {most:,}. Choose fewer, raise "
            "limits.articles_per_run, or set articles.path and name none, so that runs take them in turn."
        )
    missed = {
        path: f"{path}: {reason.rstrip('.')}. Mend that, or add it to articles.exclude."
        for path, reason in listing.missed.items()
        if not named.ids or any(_is_under(path, name, named) for name in named.ids)
    }
    return ArticleSelection(base, listing, chosen or None, missed)


def lost_restriction(settings: Settings, selection: ArticleSelection, known: Iterable[str]) -> str:
    """What is wrong if a restricted rule fits no article, neither a listed one nor one of the `known` paths."""
    listing = selection.listing
    if not selection.is_whole or (settings.has_articles and not listing.complete):
        return ""
    paths = {*listing.ids, *listing.missed, *known}
    restricted = [rule.match for rule in settings.articles.rules if rule.restricted]
    if not (unfit := [f"'{own}'" for own in restricted if not any(matches(path, own) for path in paths)]):
        return ""
    return (
        f"No article fits the restricted pattern {' or '.join(unfit)}, so nothing is hidden or checked for leaks under "
        "it. Correct its `match`, for example after a page was renamed, or remove the rule."
    )


def _is_under(path: str, name: str, named: Named) -> bool:
    if name == WHOLE_FOLDER:
        return not path.startswith(tuple(f"{source.prefix}/" for source in named.sources))
    return f"{path}/".startswith(f"{name.rstrip('/')}/")


def _ids_under(name: str, named: Named, listing: Listing) -> list[str]:
    found = [name] if name in listing.ids else [path for path in listing.ids if _is_under(path, name, named)]
    if not found:
        name = name.rstrip("/")
        why = next((line for line in listing.skipped if line.startswith(f"{name}:")), "")
        fix = f"Skipped {why}." if why else f"Name {FORMATS} files there that articles.exclude doesn't leave out."
        raise InputError(f"'{name}' is not an article in {named.places}, and holds none. {fix}")
    return found


def is_pending(article: Article | None, tested: Mapping[str, Tested], content_hash: str | None = None) -> bool:
    """Whether an article is new, or differs from what was last tested in full."""
    if article is None or article.id not in tested or article.removed_at:
        return True
    return tested[article.id].version_id != article.version_id or content_hash not in (None, article.bytes_hash)


def importance_of(article: Article, settings: ArticleSettings) -> Importance | None:
    return settings.rule_for(article.path).importance or article.importance


def budget_of(article: Article, settings: ArticleSettings) -> int | None:
    """None until the article is ranked."""
    budget, importance = settings.rule_for(article.path).budget, importance_of(article, settings)
    return budget if budget is not None or importance is None else int(getattr(settings.budgets, importance))
