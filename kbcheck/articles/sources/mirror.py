"""The local copy of a source that lives on a server. A sync writes it, and everything else reads it offline."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from kbcheck.articles.sources.base import Listing, Page
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.errors import Refused, StorageError, UnreadableArticle
from kbcheck.domain.text import digest
from kbcheck.extractors import problems

_INDEX = "index.json"


class Copy(BaseModel):
    """What was last downloaded for one page."""

    page: Page
    version: str
    """The source's mark of that content, such as an ETag. While it stays the same, nothing is downloaded."""
    file: str = ""
    """The name of the file with its bytes. A web page that has only links has none."""
    links: list[str] = Field(default_factory=list)
    sheets: list[str] = Field(default_factory=list)
    """The style sheets that it links to or imports."""
    struck: str = ""
    """For a style sheet, its rules that strike text out. For a page, a digest of those that applied."""
    title: str = ""
    text_hash: str = ""
    body_hash: str = ""
    """For a web page, a digest of its text without the title and headings."""


class Index(BaseModel):
    """What the last sync found."""

    copies: dict[str, Copy] = Field(default_factory=dict)
    """By the page's key."""
    pages: dict[str, Page] = Field(default_factory=dict)
    """The articles, by their path."""
    unavailable: dict[str, str] = Field(default_factory=dict)
    """For each of them that could not be fetched, the reason."""
    skipped: dict[str, str] = Field(default_factory=dict)
    """For each other path that was left out, the reason."""
    harmless: set[str] = Field(default_factory=set)
    """Those of the skipped paths that are known to hold no article."""
    gone: set[str] = Field(default_factory=set)


class Mirror:
    def __init__(self, folder: Path, prefix: str) -> None:
        self._folder, self._prefix = folder, prefix
        try:
            self.index = Index.model_validate_json((folder / _INDEX).read_bytes())
        except (OSError, ValueError):  # It is only a cache, which the next sync fills again.
            self.index = Index()

    @classmethod
    def of(cls, settings: Settings, source: SourceSettings) -> "Mirror":
        return cls(_mirrors(settings) / source.prefix / digest(source.kind, source.url or ""), source.prefix)

    def list(self) -> Listing:
        index = self.index
        listing = Listing(sorted(index.pages), complete=False, gone=index.gone, pages=index.pages)
        for path, reason in (index.skipped | index.unavailable).items():
            listing.skip(path, reason, missed=path not in index.harmless and path not in index.pages)
        listing.skipped.sort()
        copied = {path: index.copies.get(page.key) for path, page in index.pages.items()}
        listing.stamps = {path: copy.file for path, copy in copied.items() if copy}
        return listing

    def read(self, article_id: str) -> bytes:
        reason = self.index.unavailable.get(article_id)
        if not reason:
            with suppress(KeyError, OSError):
                return (self._folder / self.index.copies[self.index.pages[article_id].key].file).read_bytes()
        problem = UnreadableArticle(
            f"{reason or 'its local copy is missing'}. Its questions are kept. If it is no longer an article, add it "
            "to articles.exclude."
        )
        raise problems.named(f"{self._prefix}/{article_id}", problem)

    def has(self, copy: Copy) -> bool:
        return not copy.file or (self._folder / copy.file).is_file()

    def add(self, data: bytes) -> str:
        self._write(name := digest(data), data)
        return name

    def save(self, index: Index) -> None:
        """Replace the index, and delete the files that it doesn't name."""
        self._write(_INDEX, index.model_dump_json(exclude_defaults=True).encode())
        self.index = index
        wanted = {_INDEX, *(copy.file for copy in index.copies.values())}
        with self._writing():
            for file in self._folder.iterdir():
                if file.name not in wanted:
                    file.unlink()

    @property
    def lock_file(self) -> Path:
        """Whoever changes the mirror holds this lock. Only its owner may enter the folder, as pages may be private."""
        with self._writing():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._folder.with_suffix(".lock")

    def _write(self, name: str, data: bytes) -> None:
        with self._writing():
            (draft := self._folder / "draft").write_bytes(data)
            draft.replace(self._folder / name)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"Can't write to {self._folder}: {error.strerror}. Check its permissions and free space."
            ) from None


def forget_copies(settings: Settings, article_id: str) -> bool:
    """Delete an article's copies from all the account's mirrors, also from those of sources that are no longer set."""
    prefix, _, path = article_id.partition("/")
    found = False
    for folder in _each_mirror(settings):
        with _locked(folder):
            index = (mirror := Mirror(folder, prefix)).index
            if folder.parent.name == prefix:
                own = {copy.file for copy in index.copies.values() if copy.page.path == path}
                found |= bool(own)
                index.copies = {key: copy for key, copy in index.copies.items() if copy.file not in own}
                index.pages.pop(path, None)
            mirror.save(index)  # This also deletes what a killed sync left behind.
    return found


def id_at(settings: Settings, url: str) -> str | None:
    """The Article Id of the page with this address."""
    for folder in _each_mirror(settings):
        for copy in Mirror(folder, folder.parent.name).index.copies.values():
            if copy.page.url and copy.page.url.rstrip("/") == url.rstrip("/"):
                return f"{folder.parent.name}/{copy.page.path}"
    return None


def delete_unused(settings: Settings, before: datetime) -> int:
    """Delete the mirrors that no sync has written since that time. Returns how many."""
    unused = [folder for folder in _each_mirror(settings) if folder.stat().st_mtime < before.timestamp()]
    for folder in unused:
        shutil.rmtree(folder, ignore_errors=True)
    return len(unused)


def _mirrors(settings: Settings) -> Path:
    return settings.state_dir / "sources" / digest(settings.account)[:8]


def _each_mirror(settings: Settings) -> list[Path]:
    return [folder for folder in _mirrors(settings).glob("*/*") if folder.is_dir()]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder.with_suffix(".lock"), timeout=5):
            yield
    except Timeout:
        raise Refused(f"The source '{folder.parent.name}' is being fetched. Try again when that has ended.") from None
