"""Wagtail's admin, with a new database and one article. The login is admin, and so is its password."""

import datetime
import sys

import django
from django.conf import settings
from django.core.management import call_command

_CONTRIB = ("auth", "contenttypes", "sessions", "messages", "staticfiles")
_WAGTAIL = ("admin", "users", "documents", "images", "search")
settings.configure(
    DEBUG=True,
    SECRET_KEY="only for loopback",
    ROOT_URLCONF="journal.urls",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    INSTALLED_APPS=[
        "journal",
        *(f"wagtail.{name}" for name in _WAGTAIL),
        "wagtail",
        "taggit",
        *(f"django.contrib.{name}" for name in _CONTRIB),
    ],
    # With no migrations, the tables are made in a second.
    MIGRATION_MODULES=dict.fromkeys(
        ["journal", "wagtailcore", "wagtaildocs", "taggit", *_CONTRIB, *(f"wagtail{n}" for n in _WAGTAIL)]
    ),
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "journal.sqlite3"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
    WAGTAIL_SITE_NAME="Journal",
    WAGTAILADMIN_BASE_URL="http://127.0.0.1",
    WAGTAIL_ENABLE_UPDATE_CHECK=False,
    WAGTAIL_GRAVATAR_PROVIDER_URL=None,
    WAGTAILSEARCH_BACKENDS={"default": {"BACKEND": "wagtail.search.backends.database.fallback"}},
)


def fill_database():
    from django.contrib.auth.models import User
    from journal.models import Article
    from wagtail.models import Collection, Locale, Page, Site

    call_command("migrate", run_syncdb=True)
    User.objects.create_superuser("admin", password="admin")
    Locale.objects.create(language_code="en")
    Collection.add_root(name="Root")
    home = Page.add_root(title="Root", slug="root").add_child(instance=Page(title="Home", slug="home"))
    Site.objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)
    paragraph = "<p>The gauge was read each morning, and emptied after every reading.</p>"
    for n in range(1, 13):
        body = "".join(f"<h2>Station {station}</h2>{paragraph}" for station in range(1, 7))
        date = datetime.date(2020, n, 1)
        home.add_child(instance=Article(title=f"Rainfall {n}", date=date, body=body, author="The observer"))


django.setup()
fill_database()
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
