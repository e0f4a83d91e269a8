"""Wagtail's admin, with a new database and one article. The login is admin, and so is its password."""

import datetime

from django_project import CONTRIB, serve

_WAGTAIL = ("admin", "users", "documents", "images", "search")


def fill_database():
    from journal.models import Article
    from wagtail.models import Collection, Locale, Page, Site

    Locale.objects.create(language_code="en")
    Collection.add_root(name="Root")
    home = Page.add_root(title="Root", slug="root").add_child(instance=Page(title="Home", slug="home"))
    Site.objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)
    paragraph = "<p>The gauge was read each morning, and emptied after every reading.</p>"
    for n in range(1, 13):
        body = "".join(f"<h2>Station {station}</h2>{paragraph}" for station in range(1, 7))
        date = datetime.date(2020, n, 1)
        home.add_child(instance=Article(title=f"Rainfall {n}", date=date, body=body, author="The observer"))


serve(
    "journal",
    [*(f"wagtail.{name}" for name in _WAGTAIL), "wagtail", "taggit"],
    fill_database,
    # With no migrations, the tables are made in a second.
    MIGRATION_MODULES=dict.fromkeys(
        ["journal", "wagtailcore", "wagtaildocs", "taggit", *CONTRIB, *(f"wagtail{n}" for n in _WAGTAIL)]
    ),
    WAGTAIL_SITE_NAME="Journal",
    WAGTAILADMIN_BASE_URL="http://127.0.0.1",
    WAGTAIL_ENABLE_UPDATE_CHECK=False,
    WAGTAIL_GRAVATAR_PROVIDER_URL=None,
    WAGTAILSEARCH_BACKENDS={"default": {"BACKEND": "wagtail.search.backends.database.fallback"}},
)
