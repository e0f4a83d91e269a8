"""Django's admin for a small library, with a new database. The login is admin, and so is its password."""

import datetime
import sys

import django
from django.conf import settings
from django.core.management import call_command

_CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
settings.configure(
    DEBUG=True,
    SECRET_KEY="only for loopback",
    ROOT_URLCONF="library.urls",
    STATIC_URL="/static/",
    MEDIA_ROOT="uploads",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in _CONTRIB), "library"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "library.sqlite3"}},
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
)


def fill_database():
    from django.contrib.auth.models import User
    from library.models import Book, Shelf

    call_command("migrate", run_syncdb=True)
    User.objects.create_superuser("admin", password="admin")
    shelves = [Shelf.objects.create(name=name) for name in ("History", "Poetry", "Österreich")]
    for n in range(1, 61):
        Book.objects.create(
            title=f"Volume {n}", shelf=shelves[n % 3], published=datetime.date(1950 + n, 3, 1)
        )


django.setup()
fill_database()
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
