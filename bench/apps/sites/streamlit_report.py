"""A Streamlit report that works for 1.5 s behind a spinner, a form, a converter and a table."""

import math
import time

import pandas as pd
import streamlit as st

rain = pd.DataFrame({"north": [math.sin(n / 6) + 2 for n in range(60)], "south": [n % 7 for n in range(60)]})
page = st.query_params.get("page", "report")
st.sidebar.header("Rainfall")
st.sidebar.radio("Region", ["North", "South"])
st.title(f"Rainfall: {page}")

if page == "report":
    with st.spinner("Reading the gauges"):
        time.sleep(1.5)
    for column, (label, value) in zip(st.columns(2), rain.sum().items(), strict=True):
        column.metric(label, f"{value:.0f} mm")
    st.line_chart(rain)
    for station in range(1, 16):
        st.subheader(f"Station {station}")
        st.write("The gauge was read each morning, and emptied after every reading. " * 3)
    st.success("End of the report")
elif page == "form":
    name = st.text_input("Station")
    unit = st.selectbox("Unit", ["millimetres", "inches"])
    st.slider("Days", 1, 60, 30)
    st.checkbox("Include snow")
    st.progress(40, "Gauges read")
    if st.button("Save"):
        with st.spinner("Saving"):
            time.sleep(1.5)
        st.success(f"Saved {name} in {unit}")
elif page == "convert":
    unit = st.selectbox("Unit", ["millimetres", "centimetres", "inches"])
    if readings := st.file_uploader("Readings", type="csv"):
        converted = pd.read_csv(readings) / {"millimetres": 1, "centimetres": 10, "inches": 25.4}[unit]
        converted.to_csv("converted.csv", index=False)
        st.download_button("Download the result", converted.to_csv(index=False), f"rain-{unit}.csv")
else:
    st.dataframe(rain)
    st.bar_chart(rain)
    st.code("rain.describe()")
