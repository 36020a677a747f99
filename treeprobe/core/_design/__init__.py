"""What a study asks: its pairs, measure, formula and contrasts."""
