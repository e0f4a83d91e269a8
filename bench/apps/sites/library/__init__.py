"""The models and the admin of `django_admin.py`."""
