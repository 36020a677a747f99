"""The mixed-model fitter, whose numbers equal lmerTest's."""
