"""Serves one app with Django, on a new database. The login is admin, and so is its password."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ("auth", "contenttypes", "sessions", "messages", "staticfiles")


def serve(app, installed, fill_database, **own_settings):
    settings.configure(
        DEBUG=True,
        SECRET_KEY="only for loopback",
        ROOT_URLCONF=f"{app}.urls",
        STATIC_URL="/static/",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        INSTALLED_APPS=[app, *installed, *(f"django.contrib.{name}" for name in CONTRIB)],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{app}.sqlite3"}},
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
        **own_settings,
    )
    django.setup()
    from django.contrib.auth.models import User

    call_command("migrate", run_syncdb=True)
    User.objects.create_superuser("admin", password="admin")
    fill_database()
    call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
