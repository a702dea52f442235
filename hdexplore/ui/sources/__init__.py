"""The three ways to get data, each as the form that the Data page shows for it."""

from hdexplore.ui.sources import sample, simulation, upload

FORMS = {"Sample": sample.form, "Upload": upload.form, "Simulate": simulation.form}
