"""Writes `static/report.pdf`, whose 14 pages each have a number, text and a chart. Serves `static/`."""

import runpy

from reportlab.lib.pagesizes import A5
from reportlab.pdfgen.canvas import Canvas

report = Canvas("static/report.pdf", pagesize=A5, invariant=True)
for page in range(1, 15):
    report.setFont("Helvetica-Bold", 24)
    report.drawString(40, 540, f"Station {page} of 14")
    report.setFont("Helvetica", 11)
    for day in range(1, 16):
        report.drawString(40, 520 - 16 * day, f"On day {day}, the gauge held {day * page % 31} millimetres.")
    report.setFillColorRGB(0, 0.4, 0.8)
    for day in range(1, 16):
        report.rect(20 + 22 * day, 40, 16, 20 + 6 * (day * page % 31), stroke=0, fill=1)
    report.showPage()
report.save()
runpy.run_path("static_files.py")
