"""A Gradio report whose load function works for 2 s, and a form."""

import json
import sys
import time
from pathlib import Path

import gradio as gr


def read_gauges():
    time.sleep(2)
    return "412 mm", [[f"Station {n}", n * 7 % 31] for n in range(1, 9)], "**End of the report**"


def save(station, unit, days, snow):
    time.sleep(1.5)
    Path("saved.json").write_text(json.dumps([station, unit, days, snow]))
    return f"Saved {station} in {unit} for {days} days, {'with' if snow else 'without'} snow"


with gr.Blocks(title="Rainfall") as app:
    gr.Markdown("# Rainfall: report")
    parts = [gr.Textbox(label="Total"), gr.Dataframe(headers=["Station", "Rain"]), gr.Markdown()]
    app.load(read_gauges, outputs=parts)

with app.route("Form", "/form"):
    gr.Markdown("# Rainfall: form")
    fields = [
        gr.Textbox(label="Station"),
        gr.Dropdown(["millimetres", "centimetres", "inches"], label="Unit"),
        gr.Slider(1, 60, 30, step=1, label="Days"),
        gr.Checkbox(label="Include snow"),
    ]
    gr.Button("Save").click(save, fields, gr.Textbox(label="Result"))

app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), ssr_mode=False)
