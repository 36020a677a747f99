"""The design check: what is wrong with a study, found before any model runs."""
