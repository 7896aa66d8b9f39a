"""A dry run, in the terminal."""

from rich.console import Console

from kbcheck.api.preview import ArticlePreview, Preview
from kbcheck.reports.terminal import print_fields, print_heading, print_list, print_table


def print_preview(preview: Preview) -> None:
    console = Console()
    if preview.articles:
        print_table(console, ("Article", "Importance", "Budget", "Cached", "New, at most"), map(_row, preview.articles))
    print_list(console, "Unreadable", preview.unreadable, "red")
    print_list(console, "Would not be checked", preview.unchecked, "red")
    print_list(console, "Skipped", preview.skipped)
    print_list(console, "Would be left out", preview.left_out, "yellow")

    usage, local = preview.usage, preview.engine == "embedded"
    calls = f"about {usage.calls:,}, with {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if preview.cost is None:
        cost = "unknown; set model.input_price and model.output_price"
    else:
        cost = "none" if local else f"about {preview.cost:,.4f}"
    questions = f"at most {preview.questions:,}" if preview.doubts else f"{preview.questions:,}"
    print_heading(console, "Dry run: nothing was spent")
    print_fields(
        console,
        [
            ("Questions", questions + (f", with your own {preview.given:,}" if preview.given else "")),
            ("Sweep", f"at most {preview.sweep:,} of those" if preview.sweep else ""),
            ("May be fewer", " ".join(preview.doubts)),
            ("Quota left", f"{preview.quota_left:,} today"),
            ("Engine", preview.engine),
            ("Model calls", "none leaves this machine" if local else calls),
            ("Cost", cost),
        ],
    )
    print_heading(console, "Hosts that would receive text")
    print_fields(console, preview.hosts or [("none", "the bot is a function, and the model runs here")])


def _row(article: ArticlePreview) -> list[str]:
    budget = "not known" if article.budget is None else str(article.budget)
    return [article.article_id, article.importance or "not ranked", budget, str(article.cached), str(article.new)]
