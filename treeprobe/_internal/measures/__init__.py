"""One folder for each measure. `design/measure.py` says what such a folder holds."""
