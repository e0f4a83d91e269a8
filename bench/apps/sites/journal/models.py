from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page


class Article(Page):
    date = models.DateField()
    summary = models.TextField(blank=True)
    body = RichTextField()
    author = models.CharField(max_length=80)
    source = models.URLField(blank=True)

    content_panels = (*Page.content_panels, "date", "summary", "body", "author", "source")
    preview_modes = ()
