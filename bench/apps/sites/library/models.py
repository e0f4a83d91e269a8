from django.db import models


class Shelf(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class Book(models.Model):
    title = models.CharField(max_length=100)
    shelf = models.ForeignKey(Shelf, models.CASCADE)
    binding = models.CharField(
        max_length=5, choices={"paper": "Paperback", "cloth": "Cloth"}, default="paper"
    )
    published = models.DateField(null=True, blank=True)
    on_loan = models.BooleanField(default=False)
    summary = models.TextField(blank=True)
    cover = models.FileField(blank=True)

    def __str__(self):
        return self.title
