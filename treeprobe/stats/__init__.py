"""Formulas, mixed models and contrasts."""
