"""Figures, tables and the HTML pages."""
