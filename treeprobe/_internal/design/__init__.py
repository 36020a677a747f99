"""What a study asks: its conditions, claims, formulas and measures."""
