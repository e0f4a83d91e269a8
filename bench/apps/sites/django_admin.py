"""Django's admin for a small library, with a new database. The login is admin, and so is its password."""

import datetime

from django_project import serve


def fill_database():
    from library.models import Book, Shelf

    shelves = [Shelf.objects.create(name=name) for name in ("History", "Poetry", "Österreich")]
    for n in range(1, 61):
        Book.objects.create(
            title=f"Volume {n}", shelf=shelves[n % 3], published=datetime.date(1950 + n, 3, 1)
        )


serve("library", ["django.contrib.admin"], fill_database, MEDIA_ROOT="uploads")
