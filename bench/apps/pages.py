"""The pages that `make apps` captures, by application."""

PAGES = {
    "jupyterlab": [
        "/lab?reset",
        "/lab/tree/analysis.ipynb?reset",
        "/lab/tree/model.py?reset",
        "/lab/tree/readings.csv?reset",
    ],
    "streamlit": ["/", "/?page=form", "/?page=table"],
    "django": ["/admin/", "/admin/library/book/", "/admin/library/book/add/"],
    "adminlte": [
        "/index.html",
        "/index2.html",
        "/index3.html",
        "/pages/charts/chartjs.html",
        "/pages/tables/data.html",
        "/pages/forms/advanced.html",
        "/pages/forms/editors.html",
        "/pages/UI/general.html",
        "/pages/kanban.html",
        "/pages/mailbox/mailbox.html",
        "/pages/examples/profile.html",
    ],
    "libraries": [
        "/swagger.html",
        "/reveal.html",
        "/vanilla-cookieconsent.html",
        "/tarteaucitron.html",
        "/cookieconsent.html",
    ],
    "gradio": ["/", "/form"],
    "wagtail": ["/admin/pages/3/edit/", "/admin/pages/2/"],
    "pdfjs": ["/pdfjs.html"],
    "ag-grid": ["/ag-grid.html", "/ag-grid.html?all"],
    "mathjax": ["/mathjax.html", "/mathjax.html?svg"],
}

# One of each that shows neither the time nor anything random.
UNCHANGING = {
    "jupyterlab": "/lab/tree/model.py?reset",
    "streamlit": "/",
    "django": "/admin/library/book/",
    "adminlte": "/pages/charts/chartjs.html",
    "libraries": "/swagger.html",
    "gradio": "/",
    "wagtail": "/admin/pages/3/edit/",
    "pdfjs": "/pdfjs.html",
    "ag-grid": "/ag-grid.html",
    "mathjax": "/mathjax.html",
}
