from django.contrib import admin
from django.urls import path

from .models import Book, Shelf

admin.site.register(Shelf)
admin.site.register(
    Book,
    list_display=["title", "shelf", "published", "on_loan"],
    list_filter=["shelf"],
    search_fields=["title"],
)
urlpatterns = [path("admin/", admin.site.urls)]
