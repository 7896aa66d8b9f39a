"""Articles and their versions."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlmodel import col, select

from kbcheck.domain.articles import Block, Document
from kbcheck.store.database import Database
from kbcheck.store.tables import Article, ArticleVersion, Tested


def all_articles(database: Database, account: str) -> dict[str, Article]:
    """By path, removed ones included."""
    with database.session() as session:
        return {article.path: article for article in session.exec(select(Article).where(Article.account == account))}


def articles_at(database: Database, account: str, paths: Collection[str]) -> dict[str, Article]:
    """As `all_articles`, for a few."""
    statement = select(Article).where(Article.account == account, col(Article.path).in_(paths))
    with database.session() as session:
        return {article.path: article for article in session.exec(statement)}


def current_version(database: Database, article: Article) -> ArticleVersion:
    with database.session() as session:
        return session.get_one(ArticleVersion, article.version_id)


def document_before(database: Database, article: Article, edit: datetime) -> Document | None:
    """The article as it was until an edit. None once retention has erased that version."""
    earlier = select(ArticleVersion).where(ArticleVersion.article_id == article.id, ArticleVersion.first_seen < edit)
    with database.session() as session:
        version = session.exec(earlier.order_by(col(ArticleVersion.first_seen).desc()).limit(1)).first()
    return document_of(article, version) if version else None


def current_documents(database: Database, account: str, paths: list[str] | None = None) -> dict[str, Document]:
    """By path, without the removed ones. All of them, unless `paths` names some."""
    statement = (
        select(Article, ArticleVersion)
        .where(Article.account == account, Article.version_id == ArticleVersion.id, col(Article.removed_at).is_(None))
        .order_by(Article.path)
    )
    if paths is not None:
        statement = statement.where(col(Article.path).in_(paths))
    with database.session() as session:
        return {article.path: document_of(article, version) for article, version in session.exec(statement)}


def last_tested(database: Database, account: str, bot: str) -> dict[str, Tested]:
    """By the article's surrogate id."""
    statement = select(Tested).join(Article).where(Article.account == account, Tested.bot == bot)
    with database.session() as session:
        return {tested.article_id: tested for tested in session.exec(statement)}


def stored_blocks(document: Document) -> list[dict[str, Any]]:
    return [{name: value for name, value in asdict(block).items() if value} for block in document.blocks]


def document_of(article: Article, version: ArticleVersion) -> Document:
    blocks = []
    for stored in version.blocks:
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
        blocks.append(Block(**{"text": "", **fields}))
    return Document(article.name, version.layout, tuple(blocks), tuple(article.warnings))
